#include "model/executable.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace graphlint::model {
namespace {

// An update changes what the nodes do. Their handles and whether they are enabled stay as they were.
void take_over(Graph& graph, const Graph& source) {
  const Pairing pairing = pair_nodes(graph, source);
  if (!pairing.same_topology && graph.nodes.size() != source.nodes.size()) {
    graph.nodes = source.nodes;
    return;
  }
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const bool is_paired = pairing.same_topology && pairing.partner[index] != Pairing::kUnpaired;
    const Node& partner = source.nodes[is_paired ? pairing.partner[index] : index];
    Node& node = graph.nodes[index];
    node.id = partner.id;
    node.action = partner.action;
    node.set_in_executable = false;
    if (!pairing.same_topology) node.dependencies = partner.dependencies;
    if (node.graphs.size() != partner.graphs.size()) node.graphs = partner.graphs;
    for (std::size_t inner = 0; inner < node.graphs.size(); ++inner) {
      if (node.graphs[inner] != partner.graphs[inner]) take_over(*node.graphs[inner], *partner.graphs[inner]);
    }
  }
}

void finish(GraphTouches& touches) {
  const auto key = [](const GraphTouches::Entry& entry) {
    const Touch& touch = entry.touch;
    return std::tuple(touch.region.address, touch.region.width, touch.access, touch.evidence);
  };
  std::ranges::stable_sort(touches.entries, {}, key);
  const auto repeats =
      std::unique(touches.entries.begin(), touches.entries.end(),
                  [](const auto& one, const auto& other) { return one.touch.same_bytes_and_access(other.touch); });
  touches.entries.erase(repeats, touches.entries.end());
  touches.entries.shrink_to_fit();
  for (const auto& entry : touches.entries) {
    touches.longest = std::max(touches.longest, end_of(entry.touch.region) - entry.touch.region.address);
    touches.any_writes |= entry.touch.may_write();
  }
}

void note_effects(const Node& node, Summary& summary) {
  const Action& action = *node.action;
  if (action.capture != CaptureNumber::kNone) summary.captures.insert(action.capture);
  if (action.kind == NodeKind::kEventWait) summary.awaited_events.push_back(action.event);
  if (action.kind == NodeKind::kEventRecord) summary.recorded_events.push_back(action.event);
  summary.waits_for_the_unseen |= action.kind == NodeKind::kMemoryOperations || action.kind == NodeKind::kSemaphoreWait;
}

void note_graph_memory(const Graph& graph, Summary& summary) {
  std::unordered_set<const Allocation*> made, freed;
  for_each_node(graph, [&](const Node& node) {
    if (node.action->allocation)
      (node.action->kind == NodeKind::kAllocation ? made : freed).insert(node.action->allocation.get());
  });
  for_each_node(graph, [&](const Node& node) {
    const AllocationRef& allocation = node.action->allocation;
    if (!allocation || made.contains(allocation.get()) == freed.contains(allocation.get())) return;
    (node.action->kind == NodeKind::kAllocation ? summary.lasting_allocations : summary.foreign_frees)
        .push_back(allocation);
  });
}

}  // namespace

Executable::Executable(const Graph& source, Leases leases, const Call& call)
    : instantiated(call),
      graph_(snapshot(source)),
      source_(source.info),
      source_serial_(call.serial),
      leases_(std::move(leases)) {
  index_nodes();
}

Executable::~Executable() { release_resources(); }

const Node* Executable::find(events::NodeHandle handle) const {
  const auto entry = by_handle_.find(handle);
  return entry != by_handle_.end() ? entry->second : nullptr;
}

const Node* Executable::find(NodeId id) const {
  const auto entry = by_id_.find(id);
  return entry != by_id_.end() ? entry->second : nullptr;
}

void Executable::update(const Graph& source, const Leases& leases, const Call& call) {
  take_over(*graph_, *snapshot(source));
  if (source.info) source_ = source.info;
  source_serial_ = call.serial;
  leases_ = leases;
  index_nodes();
}

void Executable::set_node(events::NodeHandle handle, std::shared_ptr<const Action> action, const Graph* child,
                          const Leases& leases) {
  const auto entry = by_handle_.find(handle);
  if (entry == by_handle_.end()) return;
  Node& node = *entry->second;
  node.action = std::move(action);
  node.set_in_executable = graph_changed_ = true;
  if (child == nullptr || node.graphs.empty()) return;
  take_over(*node.graphs.front(), *snapshot(*child));
  for (const auto& lease : leases) {
    if (std::ranges::find(leases_, lease) == leases_.end()) leases_.push_back(lease);
  }
  graph_ = snapshot(*graph_);  // checks the limits again
  index_nodes();
}

void Executable::enable_node(events::NodeHandle handle, bool enabled) {
  const auto entry = by_handle_.find(handle);
  if (entry != by_handle_.end()) graph_changed_ |= std::exchange(entry->second->enabled, enabled) != enabled;
}

Executable::Changes Executable::prepare_launch() {
  if (graph_changed_) summarize();
  for (auto& [pool, was_private] : summary_.pools)
    resources_changed_ |= std::exchange(was_private, pool->is_private()) != pool->is_private();
  const Changes changes{graph_changed_, graph_changed_ || resources_changed_};
  graph_changed_ = resources_changed_ = false;
  if (changes.graph) condemned = is_out_of_date = false;
  return changes;
}

void Executable::index_nodes() {
  by_handle_.clear();
  by_id_.clear();
  for_each_node(*graph_, [this](Node& node) { by_id_[node.id] = by_handle_[node.handle] = &node; });
  graph_changed_ = true;
}

void Executable::summarize() {
  release_resources();
  summary_ = {};
  std::unordered_set<const Resource*> held;
  const auto hold = [&](const std::shared_ptr<Resource>& resource) {
    if (!resource || !held.insert(resource.get()).second) return false;
    resource->add_user(this);
    resources_.push_back(resource);
    return true;
  };
  for_each_node(std::as_const(*graph_), [&](const Node& node) {
    note_effects(node, summary_);
    hold(node.action->needs);
  });
  note_graph_memory(*graph_, summary_);

  std::unordered_map<const Allocation*, std::shared_ptr<GraphTouches>> touches;
  for_each_use(*graph_, [&](const Node& node, const Use& use) {
    if (!use.allocation) return;
    for (const AllocationRef* next = &use.allocation; hold(*next);) next = &(*next)->parent;
    std::shared_ptr<GraphTouches>& known = touches[use.allocation.get()];
    if (!known) summary_.touches.emplace_back(use.allocation, known = std::make_shared<GraphTouches>());
    Touch touch = use;
    // Whatever a capture allocates, its graph must be the one to fill.
    if (!touch.is_exact() && touch.access > Access::kRead && summary_.produces(*use.allocation))
      touch.access = Access::kWrite;
    known->entries.push_back({touch, {node.action->kind, node.action->kernel, node.action->call, node.id}});
  });
  std::unordered_set<const Pool*> pools;
  for (const auto& [allocation, unfinished] : summary_.touches) {
    finish(*touches[allocation.get()]);
    if (allocation->pool && pools.insert(allocation->pool.get()).second)
      summary_.pools.emplace_back(allocation->pool, allocation->pool->is_private());
  }
}

void Executable::release_resources() {
  for (const auto& resource : resources_) resource->remove_user(this);
  resources_.clear();
}

}  // namespace graphlint::model
