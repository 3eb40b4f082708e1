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
    .summary = "A capture, graph, instantiate or launch call failed, and no other rule says why.",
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

  void on_failure(const std::shared_ptr<model::Failure>& failure, const model::Executable* /*executable*/) override {
    if (failure->explained || failure->role < events::CallRole::kBeginCapture) return;
    // If the handle that it left unset is then used, that is invalid-handle's to report.
    const bool makes_handle =
        failure->role == events::CallRole::kInstantiate || failure->role == events::CallRole::kMakeGraph;
    report(makes_handle ? std::exchange(undecided_, failure) : failure);
  }

  void on_capture_closed(const model::Capture& capture) override {
    for_each_failure(capture, Verdict::kOtherFailure, [&](const model::Failure& failure) {
      findings_.report(kInfo, Level::kError, failure.call, [&] {
        Finding finding = capture_finding(capture, failure, failure.call.name() + " failed during a capture");
        finding.help = "correct the call's arguments, and check its result";
        return finding;
      });
    });
  }

  void on_process_end() override { report(undecided_); }

 private:
  void report(const std::shared_ptr<model::Failure>& failure) {
    if (!failure || std::exchange(failure->explained, true)) return;
    findings_.report(kInfo, Level::kError, failure->call,
                     [&] { return failure_finding(*failure, failure->call.name() + " failed"); });
  }

  std::shared_ptr<model::Failure> undecided_;
};

}  // namespace

const RuleEntry& graph_call_failed() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<GraphCallFailed>};
  return kEntry;
}

}  // namespace graphlint::analyzers
