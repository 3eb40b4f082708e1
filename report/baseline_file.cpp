#include "report/baseline_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/json_parts.h"
#include "report/saved_text.h"
#include "trace/error.h"

namespace graphlint::report {
namespace {

constexpr int kBaselineVersion = 2;

Json parse_json(const std::string& text, const trace::Path& path) {
  if (text.find_first_not_of(" \t\n") == std::string::npos)
    throw Error(path.string() + " is empty; write a baseline with --write-baseline");
  const auto limit_nesting = [&path](int depth, Json::parse_event_t /*event*/, const Json& /*parsed*/) {
    constexpr int kDeepest = 16;
    if (depth > kDeepest) throw Error(path.string() + " is not a graphlint baseline: it is nested too deeply");
    return true;
  };
  try {
    return Json::parse(text, limit_nesting, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    if (text.find("\n<<<<<<< ") != std::string::npos) throw Error(path.string() + " has an unresolved merge conflict");
    const std::string_view message = error.what();  // begins with the exception's id in brackets
    throw Error(fmt::format("{} is not valid JSON: {}", path.string(), message.substr(message.find("] ") + 2)));
  }
}

BaselineEntry read_entry(const Json& json, const std::string& where) {
  const auto text = [&](const char* key) {
    if (!json.contains(key) || !json[key].is_string()) throw Error(fmt::format("{} needs a text for '{}'", where, key));
    return json[key].get<std::string>();
  };
  BaselineEntry entry{.rule = text("rule"),
                      .file = text("file"),
                      .function = text("function"),
                      .code = text("code"),
                      .fingerprint = text("fingerprint")};
  const std::optional<analyzers::Level> level = level_named(text("level"));
  if (!level) throw Error(where + " needs error, warning or note for 'level'");
  entry.level = *level;
  const auto list = [&](const char* key) {
    if (!json.contains(key) || !json[key].is_array() ||
        !std::all_of(json[key].begin(), json[key].end(), [](const Json& name) { return name.is_string(); }))
      throw Error(fmt::format("{} needs a list of names for '{}'", where, key));
    return json[key].get<std::vector<std::string>>();
  };
  entry.kernels = list("kernels");
  // An entry of version 1 stays as it is until a whole run writes the baseline again.
  if (!json.contains("identity")) return entry;
  entry.identity = text("identity");
  entry.about = list("about");
  entry.buffer_code = text("buffer_code");
  if (entry.identity.empty()) throw Error(where + " has an empty 'identity'");
  return entry;
}

}  // namespace

std::string baseline_to_json(const Baseline& baseline) {
  return file_text_of({{"graphlint_baseline", kBaselineVersion}, {"findings", entries_as_json(baseline)}});
}

Baseline read_baseline(const trace::Path& path) {
  const Json json = parse_json(read_saved_text(path), path);
  if (!json.contains("graphlint_baseline"))
    throw Error(path.string() + " is not a graphlint baseline; write one with --write-baseline");
  if (json["graphlint_baseline"] != 1 && json["graphlint_baseline"] != kBaselineVersion) {
    throw Error(fmt::format("{} is a baseline of version {}, and this graphlint reads versions 1 to {}", path.string(),
                            json["graphlint_baseline"].dump(), kBaselineVersion));
  }
  if (!json.contains("findings") || !json["findings"].is_array())
    throw Error(path.string() + " needs a list for 'findings'");
  Baseline baseline;
  for (const Json& entry : json["findings"])
    baseline.push_back(read_entry(entry, fmt::format("{}: entry {}", path.string(), baseline.size() + 1)));
  return baseline;
}

}  // namespace graphlint::report
