#include <fmt/core.h>

#include "analyzers/describe.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "unfreed-graph-allocation",
    .level = Level::kError,
    .summary = "A graph is launched again while its own allocation is still live.",
    .what_happens = "The second launch fails with an invalid-value error, and none of its work runs.",
    .why =
        "An allocation node gives the same address in every launch, so the previous launch's memory must have been "
        "freed by then.",
    .bug = R"(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
cudaMallocAsync(&scratch, bytes, stream);
work<<<grid, block, 0, stream>>>(scratch);
cudaStreamEndCapture(stream, &graph);)",
    .fix = R"(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
cudaMallocAsync(&scratch, bytes, stream);
work<<<grid, block, 0, stream>>>(scratch);
cudaFreeAsync(scratch, stream);
cudaStreamEndCapture(stream, &graph);)",
    .stays_quiet =
        "Graphs instantiated with auto-free on launch, and memory that the host or another graph frees between "
        "launches.",
};

class UnfreedGraphAllocation final : public Rule {
 public:
  using Rule::Rule;

  void on_launch(const model::Launch& launch) override {
    if (launch.executable.auto_free) return;
    for (const model::AllocationRef& allocation : launch.executable.summary().lasting_allocations) {
      if (!allocation->graph_memory->live) continue;
      const Sighting sighting{.level = Level::kError,
                              .call = allocation->made,
                              .graph = &launch.executable.info(),
                              .ties = {Tie::launches_of(launch.executable, launch.call)}};
      findings_.report(kInfo, sighting, [&] { return make_finding(launch, allocation); });
    }
  }

 private:
  static Finding make_finding(const model::Launch& launch, const model::AllocationRef& allocation) {
    Finding finding{
        .message = fmt::format("{} is launched again while its own allocation is still live",
                               name_of(launch.executable.info())),
        .label = fmt::format("allocates {} in every launch, and nothing frees it", format_bytes(allocation->size)),
        .details = {{fmt::format("the launch at {} {}", where(launch.call),
                                 launch.failed ? "fails" : "finds it still allocated"),
                     launch.call}},
        .help =
            "free it in the graph or after each launch, or instantiate with cudaGraphInstantiateFlagAutoFreeOnLaunch",
        .picture = {.graph = launch.executable.snapshot()}};
    model::for_each_node(*finding.picture.graph, [&](const model::Node& node) {
      if (node.action->allocation == allocation) finding.picture.nodes.push_back(node.id);
    });
    return finding;
  }
};

}  // namespace

const RuleEntry& unfreed_graph_allocation() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<UnfreedGraphAllocation>};
  return kEntry;
}

}  // namespace graphlint::analyzers
