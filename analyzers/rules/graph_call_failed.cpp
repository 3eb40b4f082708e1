#include <fmt/core.h>

#include <utility>

#include "analyzers/capture_verdict.h"
#include "analyzers/describe.h"
#include "analyzers/driver_reason.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "graph-call-failed",
    .level = Level::kError,
    .summary = "A capture, graph, instantiate or launch call failed, and no other finding says why.",
    .what_happens =
        "The call does nothing. A program that does not check its result goes on with a node missing or with no "
        "graph, and its launches silently do less than they should.",
    .why =
        "CUDA checks nodes when they are added and graphs when they are instantiated: a cycle, a bad launch shape or "
        "a node that is not allowed where it stands is refused.",
    .bug = R"(cudaGraphAddDependencies(graph, &last, &first, nullptr, 1);  // a loop
cudaGraphInstantiate(&exec, graph);)",
    .fix = R"(cudaGraphInstantiate(&exec, graph);
for (int step = 0; step < steps; ++step) cudaGraphLaunch(exec, stream);)",
    .stays_quiet =
        "Failures that follow from a fault that is already reported, and failed calls that have nothing to do with "
        "graphs.",
};

class GraphCallFailed final : public Rule {
 public:
  using Rule::Rule;

  void on_failure(const model::Failure& failure, const model::Executable* executable) override {
    // A refused update is an answer that programs ask for.
    const bool is_answer = failure.role == events::CallRole::kUpdateExec && executable != nullptr;
    if (failure.role < events::CallRole::kBeginCapture || is_answer) return;
    Sighting sighting{.level = Level::kError,
                      .call = failure.call,
                      .graph = failure.graph ? failure.graph->info.get() : nullptr,
                      .ties = {Tie::of(failure)}};
    if (failure.role == events::CallRole::kLaunchGraph && executable != nullptr)
      sighting.ties = {Tie::of(*executable), Tie::launches_of(*executable, failure.call)};
    findings_.report(kInfo, sighting, [&] { return failure_finding(failure, failure.call.name() + " failed"); });
  }

  void on_capture_closed(const model::Capture& capture) override {
    for_each_failure(capture, Verdict::kOtherFailure, [&](const model::Failure& failure) {
      findings_.report(kInfo, sighting_of(capture, failure), [&] {
        Finding finding = capture_finding(capture, failure, failure.call.name() + " failed during a capture");
        add_reasons(finding, failure);
        finding.help = "correct the call's arguments, and check its result";
        return finding;
      });
    });
  }
};

}  // namespace

const RuleEntry& graph_call_failed() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<GraphCallFailed>};
  return kEntry;
}

}  // namespace graphlint::analyzers
