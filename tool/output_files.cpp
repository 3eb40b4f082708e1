#include "tool/output_files.h"

#include <fmt/core.h>

#include "dot/picture_file.h"
#include "dump/dump.h"
#include "trace/error.h"
#include "trace/reader.h"

namespace graphlint::tool {
namespace {

namespace fs = std::filesystem;
using trace::Path;

// Devices go by their names, since /dev/stdout and /dev/stderr may well lead to one terminal.
Path identity_of(const Path& path) {
  if (path == "-") return path;
  std::error_code failure;
  const Path absolute = fs::absolute(path), real = fs::weakly_canonical(absolute, failure);
  return failure || fs::is_other(path, failure) ? absolute.lexically_normal() : real;
}

}  // namespace

void OutputFiles::claim(const char* option, const Path& path) {
  const auto [owner, is_new] = options_by_file_.emplace(identity_of(path), option);
  if (is_new || path == "/dev/null") return;
  throw Error(fmt::format("{} and {} cannot both use {}", owner->second, option,
                          path == "-" ? "standard output" : path.string()));
}

// `check --sarif a.trace b.trace` is an easy slip, and a recording can be costly to make again.
void OutputFiles::claim_report(const char* option, const Path& path) {
  claim(option, path);
  if (path != "-" && fs::is_regular_file(path) && trace::is_recording(path))
    throw Error(fmt::format("{} would overwrite the trace {}; give it a file of its own", option, path.string()));
  if (dump::is_dump(path) && !dot::is_picture(path))
    throw Error(fmt::format("{} would overwrite the dump {}; give it a file of its own", option, path.string()));
  trace::require_writable(path);
}

}  // namespace graphlint::tool
