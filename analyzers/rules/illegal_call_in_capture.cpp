#include <fmt/core.h>

#include "analyzers/capture_verdict.h"
#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "model/frameworks/framework.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "illegal-call-in-capture",
    .level = Level::kError,
    .summary = "A call that the capture mode forbids was made during a capture.",
    .what_happens =
        "The call fails with error 900, and usually the capture with it. Synchronising, querying, cudaMalloc and "
        "cudaFree are the common cases, and in PyTorch anything that needs a tensor's value, such as .item() or an "
        "if. In global mode the calls of every thread count.",
    .why =
        "Captured work has not run, so there is nothing to wait for or to read. Calls that are not stream-ordered "
        "would happen once, and not in the replays.",
    .bug = R"(with torch.cuda.graph(graph):
    y = x * 2 if x.sum() > 0 else x)",
    .fix = R"(with torch.cuda.graph(graph):
    y = torch.where(x.sum() > 0, x * 2, x))",
    .stays_quiet = "Whatever the relaxed and thread-local modes allow.",
};

// Work must stay in the capture, or every replay would lack it. Only what is no work can move out.
std::string_view help_for(const model::Failure& failure) {
  using enum events::CallRole;
  using model::Advice;
  const model::Call& call = failure.call;
  if (failure.by_collector) return "run `gc.collect()` before the capture, or keep the collector off during it";
  if (!failure.on_capturing_thread && !call.has(&model::Stack::in_backward_pass)) {
    return advice_for(Advice::kCaptureOnOwnThread, call,
                      "pause that thread during the capture, or capture with cudaStreamCaptureModeThreadLocal");
  }
  switch (failure.role) {
    case kAllocate:
    case kRelease:
      return advice_for(Advice::kAvoidAllocation, call,
                        "allocate and free outside the capture, or use cudaMallocAsync and cudaFreeAsync on the "
                        "capturing stream");
    case kSynchronize:
    case kQuery:
      return advice_for(Advice::kAvoidWait, call,
                        "captured work has not run, so leave this call out; order streams with events, and wait for "
                        "results after the launch");
    case kLaunchGraph:
      return advice_for(Advice::kNestGraph, call,
                        "a launch cannot be captured; capture that graph's work here instead, or add it with "
                        "cudaGraphAddChildGraphNode");
    case kWork:
      if (failure.work == model::NodeKind::kCopy) {
        return advice_for(Advice::kCaptureCopy, call,
                          "use cudaMemcpyAsync on the capturing stream, with host memory that is pinned and outlives "
                          "the graph, so that every replay does the copy");
      }
      return "use a form of this call that can be captured, on the capturing stream; outside the capture it would be "
             "in no replay";
    case kBeginCapture:
      return "end the open capture first";
    default:
      return "move the call before or after the capture";
  }
}

Finding make_finding(const model::Capture& capture, const model::Failure& failure) {
  if (failure.result == events::Result::kCaptureInvalidated) {
    Finding finding = capture_finding(capture, failure, "a capture was broken by a call that was not recorded");
    finding.help = "look for a CUDA call between the capture's last node and this line, on any thread";
    return finding;
  }
  const bool is_other_thread = !failure.on_capturing_thread && !failure.call.has(&model::Stack::in_backward_pass);
  Finding finding =
      capture_finding(capture, failure,
                      fmt::format("{} is not allowed {}", failure.call.name(),
                                  is_other_thread ? "while another thread captures" : "during a capture"));
  finding.help = help_for(failure);
  return finding;
}

class IllegalCallInCapture final : public Rule {
 public:
  using Rule::Rule;

  void on_capture_closed(const model::Capture& capture) override {
    for_each_failure(capture, Verdict::kIllegalCall, [&](const model::Failure& failure) {
      findings_.report(kInfo, sighting_of(capture, failure), [&] { return make_finding(capture, failure); });
    });
  }
};

}  // namespace

const RuleEntry& illegal_call_in_capture() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<IllegalCallInCapture>};
  return kEntry;
}

}  // namespace graphlint::analyzers
