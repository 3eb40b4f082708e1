#include <fmt/core.h>

#include <optional>

#include "analyzers/capture_verdict.h"
#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "model/frameworks/framework.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "legacy-stream-dependency",
    .level = Level::kError,
    .summary = "Work or a wait on the legacy default stream collides with a capture.",
    .what_happens =
        "The call fails with error 906 and the capture is lost. In PyTorch the usual cause is a backward pass whose "
        "forward pass ran on the default stream, because autograd runs each backward step on the stream of its "
        "forward step.",
    .why =
        "The legacy stream synchronises with every blocking stream, and it cannot be captured. Work on it would have "
        "to wait for captured work that has not run, and may never run.",
    .bug = R"(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
produce<<<grid, block, 0, stream>>>(data);
consume<<<grid, block>>>(data);  // the legacy stream)",
    .fix = R"(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
produce<<<grid, block, 0, stream>>>(data);
consume<<<grid, block, 0, stream>>>(data);)",
    .stays_quiet = "Per-thread default streams, which can be captured.",
};

std::string_view help_for(const model::Failure& failure) {
  if (failure.call.has(&model::Stack::in_backward_pass))
    return advice_for(model::Advice::kKeepForwardStream, failure.call,
                      "run the forward pass on the stream that captures");
  if (failure.role == events::CallRole::kSynchronize || failure.role == events::CallRole::kQuery)
    return "leave this call out: the legacy stream would wait for captured work, which has not run";
  if (!failure.on_capturing_thread)
    return "give this thread a non-blocking stream of its own, or capture a stream that is non-blocking";
  return "move this work to the capturing stream, in its asynchronous form; making that stream non-blocking would only "
         "let the work escape the graph silently";
}

class LegacyStreamDependency final : public Rule {
 public:
  using Rule::Rule;

  // Eager work in Python has no stack until a graph exists, but the buffer that it has just been given does.
  void on_work(const model::Work& work) override {
    if (work.stream.name.kind != model::StreamName::Kind::kLegacy) return;
    model::Call place = work.action.call;
    for (const model::Use& use : work.action.uses) {
      const bool is_newer = use.allocation && (place.stack == nullptr || use.allocation->made.serial > place.serial);
      if (is_newer && work.action.call.stack == nullptr) place = use.allocation->made;
    }
    if (place.stack == nullptr || place.stack->in_backward_pass) return;
    earlier_ = work.action.worker();
    earlier_->call = place;
  }

  void on_capture_closed(const model::Capture& capture) override {
    for_each_failure(capture, Verdict::kLegacy, [&](const model::Failure& failure) {
      findings_.report(kInfo, sighting_of(capture, failure), [&] { return make_finding(capture, failure); });
    });
  }

 private:
  [[nodiscard]] Finding make_finding(const model::Capture& capture, const model::Failure& failure) const {
    const bool is_backward = failure.call.has(&model::Stack::in_backward_pass);
    Finding finding = capture_finding(capture, failure,
                                      is_backward ? "a captured backward pass returns to the legacy default stream"
                                                  : "the legacy default stream is used during a capture");
    if (earlier_ && earlier_->call.serial < failure.call.serial) {
      finding.details.push_back(
          {fmt::format("{} on that stream: {}, at {}", is_backward ? "the forward pass ran" : "earlier work ran",
                       describe(*earlier_), where(earlier_->call)),
           earlier_->call});
    }
    finding.help = help_for(failure);
    return finding;
  }

  std::optional<model::Worker> earlier_;
};

}  // namespace

const RuleEntry& legacy_stream_dependency() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<LegacyStreamDependency>};
  return kEntry;
}

}  // namespace graphlint::analyzers
