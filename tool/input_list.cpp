#include "tool/input_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <utility>

#include "dot/picture_file.h"
#include "dump/dump.h"
#include "model/text_match.h"
#include "report/wording.h"
#include "text/encoding.h"
#include "tool/commands.h"
#include "tool/outdated_mark.h"
#include "tool/say.h"
#include "trace/error.h"
#include "trace/reader.h"

namespace graphlint::tool {
namespace {

namespace fs = std::filesystem;
using trace::Path;

bool is_checkable(const Path& path) {
  if (dump::is_dump(path)) return !dot::is_picture(path);
  return (fs::is_regular_file(path) || fs::is_directory(path)) && trace::is_recording(path);
}

// Also "a.trace.gz", "a.dot.1", "a.DOT" and a folder of raw logs.
bool is_named_like_input(const Path& path) {
  std::string name = path.filename().string() + ".";
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return model::contains_any(name, {".trace.", ".dot.", ".gv."}) && path.extension() != ".outdated";
}

bool is_archive(const Path& path) {
  return model::is_any(path.extension().native(),
                       {".gz", ".tgz", ".zst", ".xz", ".bz2", ".lz4", ".zip", ".tar", ".7z"});
}

// The search is bounded, since a checked folder may hold a whole build.
bool has_inputs_below(const Path& folder) {
  constexpr int kMostEntries = 10'000;
  std::error_code failure;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, failure);
  for (int seen = 0; !failure && entry != end(entry) && seen < kMostEntries; ++seen, entry.increment(failure)) {
    if (is_named_like_input(entry->path()) && !dot::is_picture(entry->path())) return true;
  }
  return false;
}

// For a regular file that is neither a trace nor a dump: why not, if it comes close.
std::string why_unreadable(const Path& path) {
  constexpr std::size_t kStart = 64 << 10;
  const std::string start = trace::read_file(path, kStart);
  if (is_archive(path) || start.starts_with("\x1f\x8b")) return "it is compressed or an archive; unpack it";
  if (model::contains(start, is_named_like_input(path) ? "digraph" : "digraph dot {"))
    return "other text comes before its \"digraph\"";
  if (text::is_utf16(start)) return "it is UTF-16; if it is a dump, save it as UTF-8";
  return start.empty() && is_named_like_input(path) ? "it is empty" : "";
}

// For an entry of a folder that is not checked. Empty if nobody would take it for input.
std::string why_skipped(const Path& path) {
  if (fs::is_directory(path))
    return is_named_like_input(path) || has_inputs_below(path) ? "a folder's subfolders are not searched" : "";
  if (!fs::is_regular_file(path)) return is_named_like_input(path) ? "it is not a regular file" : "";
  if (dot::is_picture(path) || model::is_any(path.extension().native(), {".svg", ".png", ".pdf"})) return "";
  const std::string why = why_unreadable(path);
  return why.empty() && is_named_like_input(path) ? "it is neither a trace nor a dump" : why;
}

class Lister {
 public:
  explicit Lister(const report::Sources& sources) : sources_(sources) {}

  void add(const Path& path) {
    if (fs::is_directory(path) && !trace::is_recording(path)) return add_folder(path);
    add_input(path);
  }

  [[nodiscard]] InputList list() const {
    InputList list;
    for (const auto& [key, path] : inputs_) {
      list.inputs.push_back(path);
      if (!is_outdated(path)) continue;
      list.outdated.push_back(fmt::format(
          "{} is from an earlier run, since the latest graphlint run has not replaced it; to use it anyway, delete {}",
          shown(path), outdated_mark_of(path).filename().string()));
    }
    for (const auto& [key, why] : skipped_) {
      if (!inputs_.contains(key) && !folders_.contains(key))
        list.skipped.push_back(fmt::format("{} was skipped: {}", shown(key), why));
    }
    return list;
  }

 private:
  static Path key_of(const Path& path) { return (fs::absolute(path) / "").lexically_normal().parent_path(); }

  // Where the inputs were downloaded to must not change a report's bytes.
  [[nodiscard]] std::string shown(const Path& path) const {
    const Path name = sources_.path_of(fs::absolute(path).native());
    return name.is_absolute() ? name.filename() : name;
  }

  void add_input(const Path& path) {
    if (fs::is_regular_file(path) && !dot::is_picture(path) && !is_checkable(path)) {
      const std::string why = why_unreadable(path);
      throw Error(fmt::format("{} is not a graphlint trace or a dump{}", path.string(), why.empty() ? "" : ": " + why));
    }
    Path& known = inputs_.try_emplace(key_of(path), path).first->second;
    known = std::min(known, path);  // of two spellings
  }

  void add_folder(const Path& folder) {
    folders_.insert(key_of(folder));
    bool has_input = false;
    std::vector<std::string> reasons;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      const Path& path = entry.path();
      // What a killed run was writing is in its raw logs too.
      const bool is_unfinished = trace::is_unfinished_output(path) && is_checkable(path);
      // A rank's trace that arrived empty or damaged must be refused, not passed over.
      if (!is_unfinished && (path.extension() == ".trace" || is_checkable(path))) {
        // Opening a pipe that nobody named would wait for ever.
        if (entry.is_other()) throw Error(path.string() + " is a pipe, socket or device, not a trace");
        add_input(path);
        has_input = true;
      } else if (const std::string why = is_unfinished ? "a run had not finished writing it" : why_skipped(path);
                 !why.empty()) {
        skipped_.emplace(key_of(path), why);
        reasons.push_back(fmt::format("{} was skipped: {}", path.filename().string(), why));
      }
    }
    if (has_input) return;
    std::ranges::sort(reasons);
    throw Error(fmt::format("{} holds no traces or dumps{}", folder.string(),
                            reasons.empty() ? "" : " (" + report::join(reasons, "; ") + ")"));
  }

  const report::Sources& sources_;
  std::map<Path, Path> inputs_;
  std::map<Path, std::string> skipped_;
  std::set<Path> folders_;
};

}  // namespace

InputList list_inputs(std::vector<Path> paths, const report::Sources& sources) {
  if (paths.empty() && !fs::exists(kDefaultTrace))
    throw Error(fmt::format("there is no {} here; record one with graphlint run, or name an input", kDefaultTrace));
  if (paths.empty()) paths.emplace_back(kDefaultTrace);
  std::ranges::sort(paths);
  Lister lister(sources);
  for (const Path& path : paths) {
    if (path.empty()) throw Error("an input's name is empty");
    lister.add(path);
  }
  return lister.list();
}

void warn_about(const InputList& list) {
  for (const std::string& sentence : list.skipped) say("warning: " + sentence);
  for (const std::string& sentence : list.outdated) say("warning: " + sentence);
}

}  // namespace graphlint::tool
