#include <fmt/core.h>

#include "analyzers/capture_verdict.h"
#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "model/frameworks/framework.h"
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
        "capture. It is a note when a Python exception cuts a capture short that is then ended properly: the program "
        "may have fallen back to eager mode.",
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
    .stays_quiet =
        "A capture that C++ code ends during unwinding, and one that a kill or a fault on the GPU interrupts.",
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
    finding.help = advice_for(model::Advice::kEndCaptureOnEveryPath, capture.began,
                              culprit.has(&model::Stack::has_python)
                                  ? "end the capture in a `finally` block"
                                  : "end the capture on every path out, as a destructor does, and discard the graph");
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

Finding make_note(const model::Capture& capture) {
  const model::Call& thrown = *capture.left_by;
  return {.message = fmt::format("an exception cuts the capture of {} short", name_of(*capture.graph->info)),
          .label = fmt::format("{} skips the rest of the capture", exception_type(thrown)),
          .details = {{"the capture began at " + where(capture.began), capture.began},
                      {fmt::format("it was ended with {}, and lacks whatever was to follow",
                                   count_of(capture.graph->nodes.size(), "node"))}},
          .help = "remove the cause of the exception, or this step runs without its graph",
          .picture = {.graph = model::snapshot(*capture.graph), .breaking_call = thrown}};
}

class AbandonedCapture final : public Rule {
 public:
  using Rule::Rule;

  void on_capture_closed(const model::Capture& capture) override {
    const model::GraphInfo* graph = capture.graph->info.get();
    const std::optional<Abandonment> abandonment = abandonment_of(capture);
    if (!abandonment) {
      if (capture.ending == model::Capture::Ending::kEnded && capture.is_cut_short() && capture.failures.empty() &&
          capture.left_by->has(&model::Stack::has_python))
        findings_.report(kInfo, {.level = Level::kNote, .call = *capture.left_by, .graph = graph},
                         [&] { return make_note(capture); });
      return;
    }
    const model::Failure* sign = abandonment->first_sign;
    const model::Failure* wrong_end = sign != nullptr && sign->role == events::CallRole::kEndCapture ? sign : nullptr;
    const model::Call& culprit = capture.left_by && wrong_end == nullptr ? *capture.left_by : capture.began;

    // A program may give up at a call that the capture refused.
    Ties ties;
    if (sign == nullptr && !capture.failures.empty() && capture.latest_node < capture.failures.back().call.serial)
      ties = {Tie::of(capture.failures.back())};
    findings_.report(
        kInfo, {.level = Level::kError, .call = culprit, .graph = graph, .ties = ties, .when = capture.began.serial},
        [&] { return make_finding(capture, wrong_end, culprit); });
  }
};

}  // namespace

const RuleEntry& abandoned_capture() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<AbandonedCapture>, nullptr, events::Capability::kExceptions};
  return kEntry;
}

}  // namespace graphlint::analyzers
