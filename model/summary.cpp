#include "model/summary.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace graphlint::model {
namespace {

using Entries = std::vector<GraphTouches::Entry>;

std::shared_ptr<const GraphTouches> condense(Entries entries, const Allocation& allocation) {
  std::ranges::stable_sort(entries, {}, [](const GraphTouches::Entry& entry) {
    const Touch& touch = entry.touch;
    return std::tuple(touch.region.address, touch.region.width, touch.access, touch.strength(), entry.precedes_signal);
  });
  const auto is_same = [](const auto& one, const auto& other) { return one.touch.same_bytes_and_access(other.touch); };
  entries.erase(std::unique(entries.begin(), entries.end(), is_same), entries.end());
  entries.shrink_to_fit();
  auto touches = std::make_shared<GraphTouches>(GraphTouches{std::move(entries)});
  for (const GraphTouches::Entry& entry : touches->entries) {
    const Touch& touch = entry.touch;
    touches->longest = std::max(touches->longest, end_of(touch.region) - touch.region.address);
    touches->any_writes |= touch.could_write();
    if (touch.access == Access::kNone || !(touch.is_bounded() || can_roam(touch, allocation))) continue;
    const auto is_alike = [&](std::size_t index) {
      const Touch& sample = touches->entries[index].touch;
      return sample.is_bounded() == touch.is_bounded() && sample.could_write() == touch.could_write();
    };
    if (std::ranges::none_of(touches->samples, is_alike))
      touches->samples.push_back(static_cast<std::uint32_t>(&entry - touches->entries.data()));
  }
  return touches;
}

}  // namespace

const GraphTouches::Entry* GraphTouches::only_read_by() const {
  if (any_writes) return nullptr;
  const Entry* first = nullptr;
  for (const Entry& entry : entries) {
    if (entry.touch.access != Access::kRead || entry.touch.certainty < Certainty::kDeclared) continue;
    if (first == nullptr || entry.worker.call.serial < first->worker.call.serial) first = &entry;
  }
  return first;
}

Summary::Summary(const Graph& graph) {
  for_each_node(graph, [this](const Node& node) { note_effects(*node.action); });
  note_graph_memory(graph);
  if (can_signal) note_nodes_before_signals(graph, false);

  std::unordered_map<AllocationRef, Entries> entries;
  for_each_node(graph, [&](const Node& node) {
    for_each_use_and_alias(node, [&](const Use& use) {
      if (use.allocation) entries[use.allocation].push_back(entry_for(node, use));
    });
  });
  for (auto& [allocation, all] : entries) touches.emplace(allocation, condense(std::move(all), *allocation));

  std::unordered_set<const Pool*> known;
  for (const auto& [allocation, ignored] : touches) {
    if (allocation->pool && known.insert(allocation->pool.get()).second)
      pools.push_back(PoolState::of(allocation->pool));
  }
}

Revision Summary::revise(const Graph& graph, const std::vector<NodeEdit>& edits) {
  const auto add_user = [this](const Node& node, const Use& use) {
    if (use.allocation) (*users_)[use.allocation.get()].emplace(node.id, &node);
  };
  if (!users_) {
    users_ = std::make_unique<Users>();
    for_each_node(graph, [&add_user](const Node& node) {
      for_each_use_and_alias(node, [&](const Use& use) { add_user(node, use); });
    });
  }
  std::set<AllocationRef, OldestFirst> edited;
  for (const NodeEdit& edit : edits) {
    for (const Use& use : edit.gained) add_user(*edit.node, use);
    for (const auto* uses : {&edit.lost, &edit.gained}) {
      for (const Use& use : *uses) {
        if (use.allocation) edited.insert(use.allocation);
      }
    }
  }
  Revision revision;
  for (const AllocationRef& allocation : edited) {
    revision.dropped.insert(touches.extract(allocation));
    if (const auto now = gather(*allocation)) revision.added[allocation] = touches[allocation] = now;
  }
  return revision;
}

// Null if no node uses it any more.
std::shared_ptr<const GraphTouches> Summary::gather(const Allocation& allocation) {
  Entries entries;
  std::erase_if((*users_)[&allocation], [&](const auto& user) {
    const Node& node = *user.second;
    const std::size_t before = entries.size();
    for_each_use_and_alias(node, [&](const Use& use) {
      if (use.allocation.get() == &allocation) entries.push_back(entry_for(node, use));
    });
    return entries.size() == before;
  });
  if (!entries.empty()) return condense(std::move(entries), allocation);
  users_->erase(&allocation);
  return nullptr;
}

GraphTouches::Entry Summary::entry_for(const Node& node, const Use& use) const {
  Touch touch = use;
  // Whatever a capture allocates, its graph must be the one to fill.
  if (!touch.is_exact() && touch.access > Access::kRead && produces(*use.allocation)) touch.access = Access::kWrite;
  return {touch, node.worker(), before_signals_.contains(node.id)};
}

void Summary::note_effects(const Action& action) {
  if (action.capture != CaptureNumber::kNone) captures.insert(action.capture);
  if (action.kind == NodeKind::kEventWait) awaited_events.push_back(action.event);
  if (action.kind == NodeKind::kEventRecord) recorded_events.push_back(action.event);
  waits_for_the_unseen |= action.waits_for_the_unseen();
  can_signal |= action.can_signal();
}

// Returns whether the graph has a node that can signal.
bool Summary::note_nodes_before_signals(const Graph& graph, bool precedes_one) {
  std::vector<std::size_t> pending;
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    bool signals = graph.nodes[index].action->can_signal();
    for (const auto& inner : graph.nodes[index].graphs)
      signals |= !precedes_one && note_nodes_before_signals(*inner, false);
    if (signals) pending.push_back(index);
  }
  const bool has_any = !pending.empty();
  std::vector<bool> precedes(graph.nodes.size(), precedes_one);
  while (!pending.empty()) {
    const Node& node = graph.nodes[pending.back()];
    pending.pop_back();
    for (const Node::Dependency dependency : node.dependencies) {
      if (!precedes[dependency.index]) pending.push_back(dependency.index);
      precedes[dependency.index] = true;
    }
  }
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    if (!precedes[index]) continue;
    before_signals_.insert(graph.nodes[index].id);
    for (const auto& inner : graph.nodes[index].graphs) note_nodes_before_signals(*inner, true);
  }
  return has_any;
}

void Summary::note_graph_memory(const Graph& graph) {
  std::vector<const Action*> actions;
  std::unordered_set<const Allocation*> made, freed;
  for_each_node(graph, [&](const Node& node) {
    if (!node.action->allocation) return;
    actions.push_back(node.action.get());
    (node.action->kind == NodeKind::kAllocation ? made : freed).insert(node.action->allocation.get());
  });
  for (const Action* action : actions) {
    if (made.contains(action->allocation.get()) != freed.contains(action->allocation.get()))
      (action->kind == NodeKind::kAllocation ? lasting_allocations : foreign_frees).push_back(action->allocation);
  }
}

}  // namespace graphlint::model
