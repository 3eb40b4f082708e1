#include "report/json.h"

#include <array>

#include "report/fingerprint.h"
#include "report/json_names.h"
#include "report/place.h"
#include "report/wording.h"

namespace graphlint::report {
namespace {

using analyzers::Finding;

constexpr int kReportVersion = 1;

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

Json json_of(const Finding& finding, const Sources& sources, WorkLister& lister) {
  Json details = Json::array(), stack = Json::array(), kernels = Json::array(), processes = Json::array();
  for (const model::ProcessName& process : finding.processes) processes.push_back(process.text());
  for (const analyzers::Detail& detail : finding.details)
    details.push_back({{"text", detail.text}, {"location", location_of(detail.call, sources)}});
  for (const model::Frame* frame : frames_of(finding.call)) {
    stack.push_back(json_of(place_of(*frame, sources)));
    stack.back()["user_code"] = frame->is_users();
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
          {"buffer", buffer_of(finding)},
          {"work", lister.work_of(finding)},
          {"stack", stack},
          {"occurrences", finding.occurrences},
          {"processes", processes},
          {"tests", finding.tests},
          {"input", or_null(input_of(finding, sources))},
          {"fingerprint", fingerprint_of(finding, sources).digest()},
          {"identity", identity_of(finding, sources).digest()}};
}

Json json_of(const model::ProcessFacts& process, const Sources& sources) {
  Json last_launch;
  if (process.last_launch) {
    last_launch = {{"graph", process.last_launch->graph},
                   {"finished", process.last_launch->finished},
                   {"location", location_of(process.last_launch->call, sources)}};
  }
  Json json{{"label", process.name.text()},
            {"program", process.started.program},
            {"graphs", process.graphs},
            {"launches", process.launches},
            {"last_launch", last_launch}};
  if (process.started.step.empty()) return json;
  json["step"] = {{"name", process.started.step},
                  {"calls", process.step.calls},
                  {"launches", process.step.launches},
                  {"nanoseconds", process.step.nanoseconds},
                  {"waiting_nanoseconds", process.step.waiting_nanoseconds}};
  return json;
}

Json exit_status_of(const std::vector<events::RunEnded>& runs) {
  return runs.size() == 1 && runs[0].how == events::RunEnded::How::kExited ? Json(runs[0].status) : Json();
}

Json summary_json(const Report& report) {
  const analyzers::Totals& totals = report.totals;
  return {{"text", summary_of(report)},
          {"graphs", totals.graphs},
          {"graphs_never_launched", totals.graphs_never_launched},
          {"nodes", totals.nodes},
          {"launches", totals.launches},
          {"blind_spots", totals.blind_spots},
          {"why_incomplete", totals.why_incomplete()},
          {"why_empty", or_null(totals.why_empty)},
          {"program_failure", or_null(totals.program_failure)},
          {"exit_status", exit_status_of(report.analysis.runs)},
          {"interruption", or_null(totals.interruption)},
          {"unmet_expectations", report.unmet_expectations},
          {"hints", report.hints}};
}

}  // namespace

std::string to_json(const Report& report) {
  constexpr std::array<std::string_view, 4> kVerdicts{"passed", "findings", "incomplete", "nothing-to-check"};
  Json findings = Json::array(), accepted = Json::array(), processes = Json::array();
  WorkLister lister([&report](const model::Call& call) { return location_of(call, report.sources); });
  for (const Finding& finding : report.analysis.findings) findings.push_back(json_of(finding, report.sources, lister));
  for (const auto& [finding, by, reason] : report.accepted) {
    accepted.push_back({{"by", by == AcceptedFinding::By::kBaseline ? "baseline" : "suppression"},
                        {"reason", reason},
                        {"finding", json_of(finding, report.sources, lister)}});
  }
  for (const model::ProcessFacts& process : report.analysis.processes)
    processes.push_back(json_of(process, report.sources));
  return file_text_of({{"graphlint_report", kReportVersion},
                       {"tool_version", GRAPHLINT_VERSION},
                       {"verdict", kVerdicts.at(static_cast<std::size_t>(verdict_of(report)))},
                       {"summary", summary_json(report)},
                       {"findings", findings},
                       {"accepted", accepted},
                       {"no_longer_firing", entries_as_json(report.no_longer_firing)},
                       {"processes", processes}});
}

}  // namespace graphlint::report
