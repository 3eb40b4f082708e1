#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analyzers/capture_verdict.h"
#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "model/frameworks/framework.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "unjoined-stream",
    .level = Level::kError,
    .summary = "A stream was forked into a capture and not joined back.",
    .what_happens = "Ending the capture fails with error 904, and yields no graph.",
    .why =
        "A graph is finished when all of its work is, so the stream that began the capture must come after all of it."
        " Waiting for a captured event brings a stream into the capture; only a wait in the other direction brings "
        "its work back.",
    .bug = R"(cudaEventRecord(fork, stream);
cudaStreamWaitEvent(side, fork);
work<<<grid, block, 0, side>>>(data);
cudaStreamEndCapture(stream, &graph);)",
    .fix = R"(cudaEventRecord(fork, stream);
cudaStreamWaitEvent(side, fork);
work<<<grid, block, 0, side>>>(data);
cudaEventRecord(join, side);
cudaStreamWaitEvent(stream, join);
cudaStreamEndCapture(stream, &graph);)",
    .stays_quiet =
        "Any capture that the driver accepts, such as one that a library joined by editing its dependencies.",
};

// The forks whose work nothing waits for. A library's helper stream may look unjoined too, but has no loose end.
std::vector<model::StreamName> hanging_streams(const model::Capture& capture, const model::Graph& graph) {
  std::set<model::StreamName> with_loose_end;
  for (const auto sink : model::sinks_of(graph)) with_loose_end.insert(graph.nodes[sink.index].action->stream);
  std::vector<model::StreamName> certain, possible;
  for (const auto& [stream, fork] : capture.forks) {
    if (!fork.joined) (with_loose_end.contains(stream) ? certain : possible).push_back(stream);
  }
  possible.resize(std::min<std::size_t>(possible.size(), 1));
  return certain.empty() ? possible : certain;
}

Finding make_finding(const model::Capture& capture, const model::Failure& failure, model::StreamName stream) {
  const bool is_known = stream != model::StreamName{};
  Finding finding = capture_finding(
      capture, failure,
      fmt::format("{} was forked into a capture and never joined", is_known ? stream.text() : "a stream"));
  if (is_known)
    finding.details.insert(
        finding.details.begin() + 1,
        {fmt::format("{}, at {}", std::exchange(finding.label, "brings it into the capture"), where(failure.call)),
         failure.call});
  const model::Node* last = nullptr;
  for (const model::Node& node : finding.picture.graph->nodes) {
    if (is_known && node.action->stream == stream) last = &node;
  }
  if (last != nullptr) {
    finding.picture.nodes.push_back(last->id);
    finding.details.push_back({"nothing waits for " + describe(*last), last->action->call});
  }
  finding.help = advice_for(model::Advice::kJoinStream, failure.call,
                            "record an event after the stream's last work, and make the capturing stream wait for it");
  return finding;
}

class UnjoinedStream final : public Rule {
 public:
  using Rule::Rule;

  void on_capture_closed(const model::Capture& capture) override {
    for_each_failure(capture, Verdict::kUnjoined, [&](const model::Failure& failure) {
      const std::vector<model::StreamName> streams = hanging_streams(capture, *model::snapshot(*capture.graph));
      if (streams.empty())
        findings_.report(kInfo, sighting_of(capture, failure), [&] { return make_finding(capture, failure, {}); });
      for (const model::StreamName stream : streams) {
        findings_.report(
            kInfo, {.level = Level::kError, .call = capture.forks.at(stream).call, .graph = capture.graph->info.get()},
            [&] { return make_finding(capture, failure, stream); });
      }
    });
  }
};

}  // namespace

const RuleEntry& unjoined_stream() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<UnjoinedStream>};
  return kEntry;
}

}  // namespace graphlint::analyzers
