#include <fmt/core.h>

#include "analyzers/capture_verdict.h"
#include "analyzers/describe.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "capture-boundary-dependency",
    .level = Level::kError,
    .summary = "A wait crosses a capture's edge, or a captured event is used outside its capture.",
    .what_happens = "The call fails with error 902, 905 or 907, and the capture usually with it.",
    .why =
        "Inside a capture an event is only an edge between two nodes, and is never really recorded. An edge cannot "
        "lead out of its graph, into it or to another graph, and there is nothing for the host to wait for.",
    .bug = R"(cudaEventRecord(loaded, loader);
cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
cudaStreamWaitEvent(stream, loaded);)",
    .fix = R"(cudaEventRecord(loaded, loader);
cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
cudaStreamWaitEvent(stream, loaded, cudaEventWaitExternal);)",
    .stays_quiet = "Event nodes, made with cudaEventWaitExternal and cudaEventRecordExternal.",
};

constexpr const char* kCapturedEventMessage = "an event that was recorded in a capture is used outside it";
constexpr const char* kCapturedEventHelp =
    "record the event after the graph's launch, or in the capture with cudaEventRecordExternal";

Finding make_finding(const model::Capture& capture, const model::Failure& failure) {
  const bool is_merge = failure.result == events::Result::kCaptureMerge ||
                        (failure.on_captured_event && failure.result == events::Result::kCaptureIsolation);
  if (is_merge) {
    Finding finding = capture_finding(capture, failure, "one capture waits for an event of another");
    finding.help = "capture both streams into one graph, or order the two graphs' launches instead";
    return finding;
  }
  const bool is_wait = failure.result == events::Result::kCaptureIsolation;
  Finding finding = capture_finding(
      capture, failure, is_wait ? "a captured stream waits for work outside its capture" : kCapturedEventMessage);
  finding.help = is_wait ? "wait before the capture and before each launch; or, if that work belongs in the graph, "
                           "fork its stream from the capture first"
                         : kCapturedEventHelp;
  return finding;
}

class CaptureBoundaryDependency final : public Rule {
 public:
  using Rule::Rule;

  void on_capture_closed(const model::Capture& capture) override {
    for_each_failure(capture, Verdict::kBoundary, [&](const model::Failure& failure) {
      findings_.report(kInfo, sighting_of(capture, failure), [&] { return make_finding(capture, failure); });
    });
  }

  void on_failure(const model::Failure& failure, const model::Executable* /*executable*/) override {
    if (!failure.on_captured_event && failure.result != events::Result::kCapturedEvent) return;

    findings_.report(kInfo, {Level::kError, failure.call}, [&] {
      return Finding{.message = kCapturedEventMessage,
                     .label = fmt::format("{} returns {}", failure.call.name(), failure.result_name),
                     .help = kCapturedEventHelp};
    });
  }
};

}  // namespace

const RuleEntry& capture_boundary_dependency() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<CaptureBoundaryDependency>};
  return kEntry;
}

}  // namespace graphlint::analyzers
