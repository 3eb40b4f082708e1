#include "report/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "report/fingerprint.h"
#include "report/place.h"
#include "report/saved_text.h"
#include "report/wording.h"
#include "trace/error.h"

namespace graphlint::report {
namespace {

using analyzers::Finding;
using Json = nlohmann::ordered_json;

constexpr int kReportVersion = 1, kBaselineVersion = 1;

// As ASCII, so that printing the file cannot steer a terminal.
std::string dump(const Json& json) {
  return json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

template <class Value>
Json or_null(const Value& value) {
  return value == Value{} ? Json() : Json(value);
}

Json json_of(const Place& place) {
  return {{"file", or_null(place.file)},
          {"line", or_null(place.line)},
          {"column", or_null(place.column)},
          {"function", or_null(place.function)},
          {"module", or_null(place.module)}};
}

Json location_of(const model::Call& call, const Sources& sources) {
  const model::Frame* frame = call.location();
  return frame != nullptr ? json_of(place_of(*frame, sources)) : Json();
}

Json json_of(const Finding& finding, const Sources& sources) {
  Json details = Json::array(), stack = Json::array(), kernels = Json::array();
  for (const analyzers::Detail& detail : finding.details)
    details.push_back({{"text", detail.text}, {"location", location_of(detail.call, sources)}});
  for (const model::Frame* frame : frames_of(finding.call)) {
    stack.push_back(json_of(place_of(*frame, sources)));
    stack.back()["user_code"] = frame->owner != model::Frame::Owner::kLibrary;
  }
  for (const model::Kernel* kernel : finding.kernels) {
    if (kernel != nullptr) kernels.push_back(kernel->full_name);
  }
  return {{"rule", finding.rule->id},
          {"level", name_of(finding.level)},
          {"message", finding.message},
          {"label", or_null(finding.label)},
          {"help", or_null(finding.help)},
          {"location", json_of(place_of(finding, sources))},
          {"call", or_null(finding.call.name())},
          {"details", details},
          {"kernels", kernels},
          {"stack", stack},
          {"occurrences", finding.occurrences},
          {"processes", finding.processes},
          {"input", or_null(input_of(finding, sources))},
          {"fingerprint", identity_of(finding, sources).fingerprint()}};
}

Json json_of(const BaselineEntry& entry) {
  return {{"rule", entry.rule},
          {"level", name_of(entry.level)},
          {"file", entry.file},
          {"function", entry.function},
          {"kernels", entry.kernels},
          {"code", entry.code},
          {"fingerprint", entry.fingerprint}};
}

Json json_of(const Baseline& baseline) {
  Json entries = Json::array();
  for (const BaselineEntry& entry : baseline) entries.push_back(json_of(entry));
  return entries;
}

Json json_of(const model::ProcessFacts& process, const Sources& sources) {
  Json last_launch;
  if (process.last_launch) {
    last_launch = {{"graph", process.last_launch->graph},
                   {"finished", process.last_launch->finished},
                   {"location", location_of(process.last_launch->call, sources)}};
  }
  return {{"label", process.label},
          {"program", process.started.program},
          {"graphs", process.graphs},
          {"launches", process.launches},
          {"last_launch", last_launch}};
}

Json summary_json(const Report& report) {
  const analyzers::Totals& totals = report.totals;
  return {{"text", summary_of(report)},
          {"graphs", totals.graphs},
          {"graphs_never_launched", totals.graphs_never_launched},
          {"nodes", totals.nodes},
          {"launches", totals.launches},
          {"blind_spots", totals.blind_spots},
          {"why_incomplete", totals.why_incomplete},
          {"why_empty", or_null(totals.why_empty)},
          {"program_failure", or_null(totals.program_failure)},
          {"unmet_expectations", report.unmet_expectations}};
}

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
  if (!json.contains("kernels") || !json["kernels"].is_array() ||
      !std::all_of(json["kernels"].begin(), json["kernels"].end(), [](const Json& name) { return name.is_string(); }))
    throw Error(where + " needs a list of names for 'kernels'");
  json["kernels"].get_to(entry.kernels);
  return entry;
}

}  // namespace

std::string to_json(const Report& report) {
  constexpr std::array<std::string_view, 4> kVerdicts{"passed", "findings", "incomplete", "nothing-to-check"};
  Json findings = Json::array(), accepted = Json::array(), processes = Json::array();
  for (const Finding& finding : report.analysis.findings) findings.push_back(json_of(finding, report.sources));
  for (const auto& [finding, by, reason] : report.accepted) {
    accepted.push_back({{"by", by == AcceptedFinding::By::kBaseline ? "baseline" : "suppression"},
                        {"reason", reason},
                        {"finding", json_of(finding, report.sources)}});
  }
  for (const model::ProcessFacts& process : report.analysis.processes)
    processes.push_back(json_of(process, report.sources));
  return dump({{"graphlint_report", kReportVersion},
               {"tool_version", GRAPHLINT_VERSION},
               {"verdict", kVerdicts.at(static_cast<std::size_t>(verdict_of(report)))},
               {"summary", summary_json(report)},
               {"findings", findings},
               {"accepted", accepted},
               {"no_longer_firing", json_of(report.no_longer_firing)},
               {"processes", processes}});
}

std::string baseline_to_json(const Baseline& baseline) {
  return dump({{"graphlint_baseline", kBaselineVersion}, {"findings", json_of(baseline)}});
}

Baseline read_baseline(const trace::Path& path) {
  const Json json = parse_json(read_saved_text(path), path);
  if (!json.contains("graphlint_baseline"))
    throw Error(path.string() + " is not a graphlint baseline; write one with --write-baseline");
  if (json["graphlint_baseline"] != kBaselineVersion) {
    throw Error(fmt::format("{} is a baseline of version {}, and this graphlint reads version {}", path.string(),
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
