#include <fmt/core.h>

#include "analyzers/capture_verdict.h"
#include "analyzers/describe.h"
#include "analyzers/rule.h"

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

std::string help_for(const model::Failure& failure) {
  const bool in_pytorch = failure.call.has(&model::Stack::in_pytorch) && failure.call.has(&model::Stack::has_python);
  if (!failure.on_capturing_thread && !failure.call.has(&model::Stack::in_backward_pass)) {
    return fmt::format("pause that thread during the capture, or capture with {}",
                       in_pytorch ? "`capture_error_mode=\"thread_local\"`" : "cudaStreamCaptureModeThreadLocal");
  }
  if (failure.role == events::CallRole::kAllocate || failure.role == events::CallRole::kRelease) {
    return in_pytorch ? "run the step once before the capture, so that it finds its memory ready"
                      : "allocate and free outside the capture, or use cudaMallocAsync and cudaFreeAsync on the "
                        "capturing stream";
  }
  return in_pytorch ? "keep values on the GPU, with torch.where for a branch, and read them after the replay"
                    : "move the call before or after the capture";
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
      findings_.report(kInfo, Level::kError, failure.call, [&] { return make_finding(capture, failure); });
    });
  }
};

}  // namespace

const RuleEntry& illegal_call_in_capture() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<IllegalCallInCapture>};
  return kEntry;
}

}  // namespace graphlint::analyzers
