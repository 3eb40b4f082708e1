#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzers/describe.h"
#include "analyzers/escapes.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "empty-graph",
    .level = Level::kError,
    .summary = "A graph with no work is launched.",
    .what_happens =
        "Every launch succeeds and does nothing. The work that was meant for the graph ran once, during the capture, "
        "so a first check of the results may even pass. It is only a note when no work went elsewhere.",
    .why =
        "A capture records only its own stream. If all the work goes to another stream or another device, CUDA "
        "returns a valid graph with no nodes.",
    .bug = R"(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
step<<<grid, block, 0, other>>>(data);
cudaStreamEndCapture(stream, &graph);)",
    .fix = R"(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
step<<<grid, block, 0, stream>>>(data);
cudaStreamEndCapture(stream, &graph);)",
    .stays_quiet = "An empty graph that is never launched, such as a framework's placeholder that keeps a pool alive.",
};

class EmptyGraph final : public Rule {
 public:
  using Rule::Rule;

  void on_work(const model::Work& work) override { escapes_.note(work); }

  void on_capture_closed(const model::Capture& capture) override {
    std::vector<Escape> escapes = escapes_.take(capture);
    if (!escapes.empty() && !model::has_work(*capture.graph))
      escaped_from_[capture.graph->info->number] = {capture.stream, std::move(escapes)};
  }

  void on_launch(const model::Launch& launch) override {
    escapes_.note(launch);
    if (!launch.changes.graph || model::has_work(launch.executable.graph())) return;
    const model::GraphInfo& graph = launch.executable.source();
    const auto escaped = escaped_from_.find(graph.number);
    const Escaped* elsewhere = escaped != escaped_from_.end() ? &escaped->second : nullptr;
    Sighting sighting{.level = Level::kNote, .call = graph.made, .graph = &graph};
    if (elsewhere != nullptr) {
      sighting.level = Level::kError;
      sighting.kernels = {elsewhere->work.front().worker.kernel};
      sighting.ties = {Tie::of(graph)};
      for (const Escape& escape : elsewhere->work) escape.add_ties(sighting.ties);
    }
    findings_.report(kInfo, sighting, [&] { return make_finding(launch, elsewhere); });
  }

 private:
  struct Escaped {
    model::StreamName captured_stream;
    std::vector<Escape> work;
  };

  static Finding make_finding(const model::Launch& launch, const Escaped* escaped) {
    constexpr std::size_t kMostNamed = 4;
    Finding finding{.message = fmt::format("{} is launched, but has no work", name_of(launch.executable.info())),
                    .label = escaped != nullptr ? "captures " + escaped->captured_stream.text() : "makes the graph",
                    .help = escaped != nullptr ? "begin the capture on the stream that the work goes to"
                                               : "skip the launch if the graph is meant to be empty",
                    .picture = {.graph = launch.executable.snapshot()}};
    for (std::size_t index = 0; escaped != nullptr && index < std::min(escaped->work.size(), kMostNamed); ++index) {
      const Escape& escape = escaped->work[index];
      finding.details.push_back({fmt::format("{} went to {} instead and ran once, at {}", describe(escape.worker),
                                             escape.stream.text(), where(escape.worker.call)),
                                 escape.worker.call});
      finding.picture.outside_work.push_back(escape.worker);
      if (escape.worker.kernel != nullptr) finding.kernels.push_back(escape.worker.kernel);
    }
    finding.details.push_back({"it is launched at " + where(launch.call), launch.call});
    return finding;
  }

  Escapes escapes_{process_};
  std::map<std::uint32_t, Escaped> escaped_from_;
};

}  // namespace

const RuleEntry& empty_graph() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<EmptyGraph>};
  return kEntry;
}

}  // namespace graphlint::analyzers
