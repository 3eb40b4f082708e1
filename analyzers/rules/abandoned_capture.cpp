#include <fmt/core.h>

#include "analyzers/capture_verdict.h"
#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "trace/names.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "abandoned-capture",
    .level = Level::kError,
    .summary = "A capture was never ended, or was ended on the wrong stream or thread.",
    .what_happens =
        "The stream stays in capture mode. Later work on it, such as an eager fallback, is recorded instead of run, "
        "and no call fails until something synchronises. The usual cause is an exception that skips the end of the "
        "capture.",
    .why =
        "Only cudaStreamEndCapture, on the stream that began the capture, takes a stream out of capture mode. Unless "
        "the mode is relaxed, it must also be called on the same thread.",
    .bug = R"(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
model.forward(stream);  // may throw
cudaStreamEndCapture(stream, &graph);)",
    .fix = R"(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
try {
  model.forward(stream);
} catch (...) {
  cudaStreamEndCapture(stream, &graph);
  throw;
}
cudaStreamEndCapture(stream, &graph);)",
    .stays_quiet = "A capture that is ended during unwinding, and a process that is killed in mid-capture.",
};

std::string exception_type(const model::Call& thrown) {
  if (thrown.entry_point == nullptr) return "an exception";
  const std::string& type = *thrown.entry_point;
  const model::Frame* place = thrown.location();
  return place != nullptr && place->language == events::Language::kPython
             ? type
             : trace::demangle_type(type.substr(type.starts_with('*') ? 1 : 0));
}

void list_swallowed_work(Finding& finding, std::uint64_t since, bool is_thrown) {
  const model::Node* first = nullptr;
  for (const model::Node& node : finding.picture.graph->nodes) {
    if (node.action->call.serial < since) continue;
    finding.picture.nodes.push_back(node.id);
    if (first == nullptr) first = &node;
  }
  if (first == nullptr) return;
  finding.details.push_back(
      {fmt::format("it swallowed {} that never ran{}, first {}", count_of(finding.picture.nodes.size(), "operation"),
                   is_thrown ? " after that" : "", describe(*first)),
       first->action->call});
}

Finding make_finding(const model::Capture& capture, const model::Failure* wrong_end, const model::Call& culprit) {
  const bool is_thrown = culprit.serial != capture.began.serial;
  const std::string graph = name_of(*capture.graph->info);
  Finding finding{.picture = {.graph = model::snapshot(*capture.graph)}};
  if (is_thrown) {
    finding.message = fmt::format("an exception leaves the capture of {} open", graph);
    finding.label = fmt::format("{} skips the end of the capture", exception_type(culprit));
    finding.details.push_back(
        {fmt::format("the capture began at {}, on {}", where(capture.began), capture.stream.text()), capture.began});
    finding.picture.breaking_call = culprit;
    finding.help = culprit.has(&model::Stack::has_python)
                       ? "end the capture in a `finally` block, as `with torch.cuda.graph(...)` does"
                       : "end the capture on every path out, as a destructor does, and discard the graph";
  } else {
    const bool on_wrong_thread = wrong_end != nullptr && wrong_end->result == events::Result::kCaptureWrongThread;
    finding.message = fmt::format("the capture of {} is {}", graph,
                                  wrong_end == nullptr ? "never ended"
                                  : on_wrong_thread    ? "ended on another thread"
                                                       : "ended on another stream");
    finding.label = "begins it on " + capture.stream.text();
    finding.help = "end the capture on the stream and the thread that began it";
  }
  if (wrong_end != nullptr) {
    finding.details.push_back({fmt::format("{} on {} returns {}, at {}", wrong_end->call.name(),
                                           wrong_end->stream.text(), wrong_end->result_name, where(wrong_end->call)),
                               wrong_end->call});
    finding.picture.breaking_call = wrong_end->call;
  }
  list_swallowed_work(finding, culprit.serial, is_thrown);
  return finding;
}

class AbandonedCapture final : public Rule {
 public:
  using Rule::Rule;

  void on_capture_closed(const model::Capture& capture) override {
    if (!is_abandoned(capture)) return;
    const bool ends_wrongly =
        !capture.failures.empty() && capture.failures.front()->role == events::CallRole::kEndCapture;
    const model::Failure* wrong_end = ends_wrongly ? capture.failures.front().get() : nullptr;
    const model::Call& culprit = capture.left_by && !ends_wrongly ? *capture.left_by : capture.began;
    findings_.report(kInfo, Level::kError, culprit, [&] { return make_finding(capture, wrong_end, culprit); });
  }
};

}  // namespace

const RuleEntry& abandoned_capture() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<AbandonedCapture>, nullptr, events::Capability::kExceptions};
  return kEntry;
}

}  // namespace graphlint::analyzers
