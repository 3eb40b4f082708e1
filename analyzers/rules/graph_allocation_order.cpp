#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "analyzers/stale_memory.h"
#include "model/process.h"
#include "model/topology.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "graph-allocation-order",
    .level = Level::kError,
    .summary = "A graph's allocation is used without being ordered after its allocation node, or before its free.",
    .what_happens =
        "The work touches memory that is not mapped yet, or that already belongs to something else. That may fault, "
        "or may corrupt data only now and then.",
    .why =
        "An allocation node returns its address when it is made, but the memory exists only from the moment that the "
        "node runs in a launch until it is freed.",
    .bug = R"(cudaGraphAddMemAllocNode(&alloc, graph, nullptr, 0, &params);
cudaGraphAddKernelNode(&use, graph, &alloc, 1, &kernel);
cudaGraphAddMemFreeNode(&free, graph, &alloc, 1, params.dptr);)",
    .fix = R"(cudaGraphAddMemAllocNode(&alloc, graph, nullptr, 0, &params);
cudaGraphAddKernelNode(&use, graph, &alloc, 1, &kernel);
cudaGraphAddMemFreeNode(&free, graph, &use, 1, params.dptr);)",
    .stays_quiet = "Uses that an edge, a stream, an event or the host orders after the allocation and before the free.",
};

Finding order_finding(const std::shared_ptr<const model::Graph>& graph, const model::Node& user,
                      const model::Node& other, bool is_free) {
  const std::string buffer = describe(*other.action->allocation);
  Finding finding{.picture = {.graph = graph, .nodes = {is_free ? other.id : user.id}}};
  finding.picture.missing_edges.push_back(is_free ? std::pair(user.id, other.id) : std::pair(other.id, user.id));
  finding.message = fmt::format(fmt::runtime(is_free ? "{} can free its allocation before it has been used"
                                                     : "{} can use its allocation before it exists"),
                                name_of(*graph->info));
  finding.label = fmt::format("{} {}", is_free ? "frees" : "uses", buffer);
  finding.details.push_back(is_free ? Detail{"no path leads to the free from " + describe(user), user.action->call}
                                    : Detail{"no path leads here from the allocation node", other.action->call});
  finding.help = is_free ? "make the free depend on every node that uses the memory"
                         : "make this node depend on the allocation node";

  return finding;
}

void check_order(const model::Graph& graph, Findings& findings, const Ties& ties) {
  bool has_any = false;
  model::for_each_node(graph, [&has_any](const model::Node& node) { has_any |= node.action->allocation != nullptr; });
  if (!has_any) return;
  model::Topology topology(graph);
  const std::vector<const model::Node*>& nodes = topology.nodes();
  std::unordered_map<const model::Allocation*, std::size_t> made_at, freed_at;
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const model::Action& action = *nodes[at]->action;
    if (action.allocation)
      (action.kind == model::NodeKind::kAllocation ? made_at : freed_at)[action.allocation.get()] = at;
  }
  std::shared_ptr<const model::Graph> picture;
  const auto check = [&](std::size_t at, const model::Allocation* allocation, Level level) {
    const auto made = made_at.find(allocation), freed = freed_at.find(allocation);
    const bool too_early = made != made_at.end() && !topology.precedes(made->second, at);
    if (!too_early && (freed == freed_at.end() || freed->second == at || topology.precedes(at, freed->second))) return;
    const model::Node& other = *nodes[(too_early ? made : freed)->second];
    const model::Call& call = (too_early ? *nodes[at] : other).action->call;
    findings.report(kInfo, {level, call, allocation, {nodes[at]->action->kernel}, graph.info.get(), ties}, [&] {
      if (!picture) picture = model::snapshot(graph);
      return order_finding(picture, *nodes[at], other, !too_early);
    });
  };
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const model::Action& action = *nodes[at]->action;
    if (action.kind == model::NodeKind::kFree) check(at, action.allocation.get(), Level::kError);
    for (const model::Use& use : action.uses) {
      if (nodes[at]->enabled && use.allocation && use.allocation->graph_memory)
        check(at, use.allocation.get(), level_of(use.certainty));
    }
  }
}

void check_graph(const model::Graph& graph, Findings& findings) { check_order(graph, findings, {}); }

class GraphAllocationOrder final : public Rule {
 public:
  using Rule::Rule;

  void on_work(const model::Work& work) override {
    for (const model::Use& use : work.action.uses) {
      if (use.allocation && use.allocation->graph_memory)
        check_outside(*use.allocation, work.action.worker(), use.certainty, work.stream, nullptr);
    }
  }

  void on_launch(const model::Launch& launch) override {
    const model::Executable& executable = launch.executable;
    if (launch.changes.graph) {
      check_order(executable.graph(), findings_, {Tie::of(executable)});
      list_foreign_uses(executable);
    }
    if (foreign_uses_.empty()) return;
    const auto uses = foreign_uses_.find(&executable);
    if (uses == foreign_uses_.end()) return;
    for (const ForeignUse& use : uses->second)
      check_outside(*use.allocation, use.worker, use.certainty, launch.stream, &launch);
  }

  void on_executable_retired(const model::Executable& executable, bool /*destroyed*/) override {
    foreign_uses_.erase(&executable);
  }

 private:
  struct ForeignUse {
    model::AllocationRef allocation;
    model::Worker worker;
    model::Certainty certainty;
  };

  void list_foreign_uses(const model::Executable& executable) {
    std::vector<ForeignUse> uses;
    std::unordered_set<const model::Allocation*> own;
    model::for_each_node(executable.graph(), [&own](const model::Node& node) {
      if (node.action->kind == model::NodeKind::kAllocation) own.insert(node.action->allocation.get());
    });
    for (const auto& [allocation, touches] : executable.summary().touches) {
      if (!allocation->graph_memory || own.contains(allocation.get())) continue;
      const auto& surest =
          *std::ranges::max_element(touches->entries, {}, [](const auto& entry) { return entry.touch.strength(); });
      uses.push_back({allocation, surest.worker, surest.touch.certainty});
    }
    foreign_uses_.erase(&executable);
    if (!uses.empty()) foreign_uses_[&executable] = std::move(uses);
  }

  // A use from outside the graph that allocates. A launch after the free has simply outlived its memory.
  void check_outside(const model::Allocation& allocation, const model::Worker& user, model::Certainty certainty,
                     const model::Stream& stream, const model::Launch* launch) {
    const model::Allocation::GraphMemory& memory = *allocation.graph_memory;
    const bool is_free = user.kind == model::NodeKind::kFree;
    if (certainty <= model::Certainty::kWord && !memory.live) return;
    std::string_view when;
    if (memory.freed_by_owner)
      when = "outside the graph, which frees it again";
    else if (!memory.has_been_live && !is_free)
      when = "before the graph has run";
    else if (memory.live && !process_.timeline().precedes(memory.born, stream))
      when = "without waiting for the launch that allocates it";
    else if (allocation.released && launch == nullptr && !is_free)
      when = "after it was freed";
    if (when.empty()) return;
    const Sighting sighting{.level = level_of(certainty),
                            .call = user.call,
                            .buffer = &allocation,
                            .kernels = {user.kernel},
                            .graph = launch != nullptr ? &launch->executable.info() : nullptr,
                            .ties = {Tie::of(allocation), Tie::birth_of(allocation),
                                     launch != nullptr ? Tie::of(launch->executable) : Tie::eager_work()}};
    findings_.report(kInfo, sighting, [&] {
      Finding finding{
          .message = fmt::format("an allocation of graph {} is {} {}", memory.owner, is_free ? "freed" : "used", when),
          .label = fmt::format("{} uses {}, on {}", describe(user), describe(allocation), stream.name.text()),
          .details = {{"the memory exists only from that node's turn in a launch until its free", allocation.made}},
          .help = "launch the allocating graph first, in the same stream or behind an event, and free the memory last"};

      if (launch == nullptr) return finding;
      finding.details.push_back(
          {fmt::format("the use is in {}, launched at {}", name_of(launch->executable.info()), where(launch->call)),
           launch->call});
      finding.picture = {.graph = launch->executable.snapshot(), .nodes = {user.node}};
      return finding;
    });
  }

  std::unordered_map<const model::Executable*, std::vector<ForeignUse>> foreign_uses_;
};

}  // namespace

const RuleEntry& graph_allocation_order() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<GraphAllocationOrder>, check_graph};
  return kEntry;
}

}  // namespace graphlint::analyzers
