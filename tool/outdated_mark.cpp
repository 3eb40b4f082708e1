#include "tool/outdated_mark.h"

#include <fmt/core.h>

#include <cstdint>
#include <fstream>

#include "tool/say.h"
#include "trace/error.h"

namespace graphlint::tool {
namespace {

namespace fs = std::filesystem;

// A sealed trace ends in the checksum of its content, so this also holds for a copy of the folder.
std::string mark_text_for(const trace::Path& trace) {
  std::uint64_t ending = 0;
  std::ifstream(trace, std::ios::binary)
      .seekg(-std::streamoff{sizeof ending}, std::ios::end)
      .read(reinterpret_cast<char*>(&ending), sizeof ending);
  return fmt::format("A later graphlint run has not replaced the trace of {} bytes that ends in {:016x}.\n",
                     fs::file_size(trace), ending);
}

}  // namespace

trace::Path outdated_mark_of(const trace::Path& trace) {
  std::error_code failure;
  const trace::Path real = fs::weakly_canonical(trace, failure), &file = failure ? trace : real;
  return file.parent_path() / ("." + file.filename().string() + ".outdated");
}

void mark_outdated(const trace::Path& trace) {
  if (!fs::is_regular_file(trace) || fs::is_empty(trace)) return;
  try {
    trace::write_file(outdated_mark_of(trace), mark_text_for(trace));
  } catch (const Error& error) {
    say(fmt::format("warning: {} is not marked as an earlier run's: {}", trace.string(), error.what()));
  }
}

void remove_outdated_mark(const trace::Path& trace) {
  std::error_code ignored;
  fs::remove(outdated_mark_of(trace), ignored);
}

bool is_outdated(const trace::Path& trace) {
  constexpr std::size_t kLongestMark = 256;
  const trace::Path mark = outdated_mark_of(trace);
  std::error_code ignored;
  return fs::is_regular_file(trace, ignored) && fs::is_regular_file(mark, ignored) &&
         trace::read_file(mark, kLongestMark) == mark_text_for(trace);
}

}  // namespace graphlint::tool
