#include "report/sarif.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "analyzers/rule.h"
#include "report/fingerprint.h"
#include "report/json_names.h"
#include "report/place.h"
#include "report/rule_text.h"
#include "report/wording.h"

namespace graphlint::report {
namespace {

using analyzers::Finding;

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("/-._~").find(letter) != std::string_view::npos;
    uri += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

Json plain_text(std::string_view text) { return {{"text", text}}; }

// In a SARIF message, brackets make links and braces make placeholders.
Json message_of(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '[' || letter == ']' || letter == '\\') escaped += '\\';
    if (letter == '{' || letter == '}') escaped += letter;
    escaped += letter;
  }
  return plain_text(escaped);
}

// Code scanning refuses a result without a file and a region, so a module stands in for a missing source file.
Json location_of(const Place& place) {
  const std::string file = !place.file.empty() ? place.file : !place.module.empty() ? place.module : "unknown";
  Json artifact{{"uri", uri_of(file)}};
  if (!file.starts_with('/')) artifact["uriBaseId"] = "%SRCROOT%";
  Json region{{"startLine", std::max(place.line, 1U)}};
  if (place.column != 0) region["startColumn"] = place.column;
  Json location;
  location["physicalLocation"] = {{"artifactLocation", artifact}, {"region", region}};
  if (!place.function.empty())
    location["logicalLocations"].push_back({{"fullyQualifiedName", place.function}, {"kind", "function"}});
  return location;
}

Json stack_of(const model::Call& call, const Sources& sources) {
  Json stack{{"frames", Json::array()}};
  for (const model::Frame* frame : frames_of(call)) {
    Json entry;
    entry["location"] = location_of(place_of(*frame, sources));
    if (frame->line == 0) entry["location"].erase("physicalLocation");
    if (!frame->module.empty()) entry["module"] = frame->module;
    stack["frames"].push_back(std::move(entry));
  }
  return stack;
}

Json rule_of(const analyzers::RuleInfo& rule) {
  return {{"id", rule.id},
          {"shortDescription", plain_text(rule.summary)},
          {"fullDescription", plain_text(rule.what_happens)},
          {"help", {{"text", rule_as_text(rule)}, {"markdown", rule_as_markdown(rule)}}},
          {"defaultConfiguration", {{"level", name_of(rule.level)}}},
          {"properties", {{"tags", Json::array({"correctness", "cuda-graphs"})}}}};
}

Json result_of(const Finding& finding, const Report& report) {
  Json result{{"ruleId", finding.rule->id},
              {"level", name_of(finding.level)},
              {"message", message_of(join(full_text_of(finding, report), "\n"))},
              {"occurrenceCount", finding.occurrences}};
  result["locations"].push_back(location_of(place_of(finding, report.sources)));
  if (finding.call.stack != nullptr) result["stacks"].push_back(stack_of(finding.call, report.sources));
  for (const analyzers::Detail& detail : finding.details) {
    const model::Frame* frame = detail.call.location();
    if (frame == nullptr || frame->line == 0) continue;
    Json related = location_of(place_of(*frame, report.sources));
    related["id"] = result["relatedLocations"].size() + 1;
    related["message"] = message_of(detail.text);
    result["relatedLocations"].push_back(std::move(related));
  }
  return result;
}

Json invocation_of(const Report& report) {
  Json invocation{{"executionSuccessful", true}};
  for (const Notice& notice : notices_of(report)) {
    invocation["toolExecutionNotifications"].push_back(
        {{"level", name_of(notice.level)}, {"message", message_of(notice.text)}});
  }
  return invocation;
}

}  // namespace

std::string to_sarif(const Report& report) {
  Json driver{{"name", "graphlint"}, {"semanticVersion", GRAPHLINT_VERSION}};
  for (const analyzers::RuleEntry* rule : analyzers::all_rules()) driver["rules"].push_back(rule_of(rule->info));
  Json run{{"tool", {{"driver", driver}}}, {"columnKind", "utf16CodeUnits"}, {"results", Json::array()}};
  WorkLister lister([&report](const model::Call& call) {
    return call.location() != nullptr ? location_of(place_of(*call.location(), report.sources)) : Json();
  });
  std::map<std::string, int> uses_of_fingerprint;
  for (const Finding& finding : report.analysis.findings) {
    Json result = result_of(finding, report);
    const auto numbered = [&uses_of_fingerprint](const std::string& digest) {
      return fmt::format("{}:{}", digest, ++uses_of_fingerprint[digest]);
    };
    const std::string fingerprint = numbered(fingerprint_of(finding, report.sources).digest());
    // Code scanning reads only the key that it made up itself, and would take another value there for a new alert.
    result["partialFingerprints"] = {{"graphlint/v1", fingerprint},
                                     {"graphlint/v2", numbered(identity_of(finding, report.sources).digest())},
                                     {"primaryLocationLineHash", fingerprint}};
    result["properties"] = {{"buffer", buffer_of(finding)}, {"work", lister.work_of(finding)}};
    if (!finding.tests.empty()) result["properties"]["tests"] = finding.tests;
    run["results"].push_back(std::move(result));
  }
  run["invocations"].push_back(invocation_of(report));
  run["properties"]["summary"] = summary_of(report);
  Json log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
  log["runs"].push_back(std::move(run));
  return file_text_of(log);
}

}  // namespace graphlint::report
