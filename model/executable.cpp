#include "model/executable.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "model/edit.h"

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
      if (node.graphs[inner] != partner.graphs[inner]) take_over(edit(node.graphs[inner]), *partner.graphs[inner]);
    }
  }
}

std::vector<Use> uses_not_in(std::span<const Use> uses, std::span<const Use> others) {
  std::vector<Use> missing;
  for (std::size_t index = 0; index < uses.size(); ++index) {
    const Use& use = uses[index];
    const bool is_kept = index < others.size() && use.allocation == others[index].allocation &&
                         use.offset == others[index].offset && use.same_bytes_and_access(others[index]);
    if (!is_kept) missing.push_back(use);
  }
  return missing;
}

// Nothing if more about the node changed than the plain memory that it uses.
std::optional<NodeEdit> edit_between(const Action& old, bool was_enabled, const Node& node) {
  const Action& now = *node.action;
  const bool only_uses_memory = now.kind == NodeKind::kKernel || now.kind == NodeKind::kCopy ||
                                now.kind == NodeKind::kMemset || now.kind == NodeKind::kHost;
  if (!only_uses_memory || now.kind != old.kind || now.needs != old.needs || !now.aliases.empty() ||
      !old.aliases.empty())
    return std::nullopt;
  const std::span<const Use> none, before = was_enabled ? old.uses : none, after = node.enabled ? now.uses : none;
  const bool same_worker = now.kernel == old.kernel;
  NodeEdit edit{&node, uses_not_in(before, same_worker ? after : none),
                uses_not_in(after, same_worker ? before : none)};
  const auto is_special = [](const Use& use) {
    return use.allocation && (use.allocation->pool || use.allocation->graph_memory);
  };
  if (std::ranges::any_of(edit.lost, is_special) || std::ranges::any_of(edit.gained, is_special)) return std::nullopt;
  return edit;
}

}  // namespace

Executable::Executable(const Graph& source, Leases leases, const Call& call)
    : instantiated(call),
      graph_(model::snapshot(source)),
      source_(source.info),
      source_serial_(call.serial),
      leases_(std::move(leases)) {
  index_nodes();
}

Executable::~Executable() { let_go_of_everything(); }

const std::shared_ptr<const Graph>& Executable::snapshot() const {
  if (!snapshot_) snapshot_ = model::snapshot(*graph_);
  return snapshot_;
}

const Node* Executable::find(events::NodeHandle handle) const {
  const auto entry = by_handle_.find(handle);
  return entry != by_handle_.end() ? entry->second : nullptr;
}

const Node* Executable::find(NodeId id) const {
  const auto entry = by_id_.find(id);
  return entry != by_id_.end() ? entry->second : nullptr;
}

void Executable::update(const Graph& source, const Leases& leases, const Call& call) {
  take_over(*graph_, *model::snapshot(source));
  if (source.info) source_ = source.info;
  source_serial_ = call.serial;
  leases_ = leases;
  index_nodes();
}

void Executable::set_node(events::NodeHandle handle, std::shared_ptr<const Action> action, const Graph* child,
                          const Leases& leases) {
  Node* node = node_to_change(handle);
  if (node == nullptr) return;
  node->action = std::move(action);
  node->set_in_executable = true;
  if (child == nullptr || node->graphs.empty()) return;
  take_over(edit(node->graphs.front()), *model::snapshot(*child));
  for (const auto& lease : leases) {
    if (std::ranges::find(leases_, lease) == leases_.end()) leases_.push_back(lease);
  }
  graph_ = model::snapshot(*graph_);  // checks the limits again
  index_nodes();
}

void Executable::enable_node(events::NodeHandle handle, bool enabled) {
  if (const Node* node = find(handle); node != nullptr && node->enabled != enabled)
    node_to_change(handle)->enabled = enabled;
}

Executable::Changes Executable::prepare_launch() {
  Changes changes;
  if (!edited_.empty()) revise(changes);
  if (graph_changed_) summarize(changes);
  if (!changed_resources_.empty()) {
    for (const Resource* resource : std::exchange(changed_resources_, {}))
      changes.resources |= holds_.contains(resource);
  }
  for (Summary::PoolState& state : summary_.pools) {
    if (state.is_current()) continue;
    changes.resources = true;
    state = Summary::PoolState::of(state.pool);
  }
  return changes;
}

Node* Executable::node_to_change(events::NodeHandle handle) {
  const auto entry = by_handle_.find(handle);
  if (entry == by_handle_.end()) return nullptr;
  Node* node = entry->second;
  if (!graph_changed_) edited_.try_emplace(node->id, Edited{node, node->action, node->enabled});
  snapshot_ = nullptr;
  return node;
}

void Executable::index_nodes() {
  by_handle_.clear();
  by_id_.clear();
  edited_.clear();
  snapshot_ = nullptr;
  for_each_node(*graph_,
                [this](const Node& node) { by_id_[node.id] = by_handle_[node.handle] = &const_cast<Node&>(node); });
  graph_changed_ = true;
}

void Executable::summarize(Changes& changes) {
  let_go_of_everything();
  TouchesByAllocation dropped = std::exchange(summary_, Summary(*graph_)).touches;
  changes = {.graph = true, .resources = true, .edits = {}, .touches = {std::move(dropped), summary_.touches}};
  hold_with_segments(summary_.touches);
  for_each_node(*graph_, [this](const Node& node) {
    if (node.action->needs) hold(node.action->needs);
  });
  graph_changed_ = false;
}

// Programs set a few nodes of a large graph before every launch.
void Executable::revise(Changes& changes) {
  for (const auto& [id, old] : std::exchange(edited_, {})) {
    std::optional<NodeEdit> edit = edit_between(*old.action, old.enabled, *old.node);
    graph_changed_ = !edit;
    if (graph_changed_) return;
    const auto is_lost = [](const Use& use) { return loss_of(use).has_value(); };
    changes.resources |=
        std::ranges::any_of(edit->gained, is_lost) || (old.action->needs && old.action->needs->released);
    if (!edit->lost.empty() || !edit->gained.empty()) changes.edits.push_back(std::move(*edit));
  }
  if (changes.edits.empty()) return;
  changes.touches = summary_.revise(*graph_, changes.edits);
  hold_with_segments(changes.touches.added);
  let_go_with_segments(changes.touches.dropped);
}

void Executable::hold(const std::shared_ptr<const Resource>& resource) {
  Hold& hold = holds_[resource.get()];
  if (hold.count++ == 0) edit(hold.resource = resource).add_user(this);
}

void Executable::hold_with_segments(const TouchesByAllocation& touches) {
  for (const auto& [allocation, ignored] : touches) {
    for (const AllocationRef* next = &allocation; *next; next = &(*next)->parent) hold(*next);
  }
}

void Executable::let_go_with_segments(const TouchesByAllocation& touches) {
  for (const auto& [allocation, ignored] : touches) {
    for (const AllocationRef* next = &allocation; *next; next = &(*next)->parent) {
      if (--holds_[next->get()].count != 0) continue;
      edit(*next).remove_user(this);
      holds_.erase(next->get());
    }
  }
}

void Executable::let_go_of_everything() {
  for (const auto& [resource, hold] : holds_) edit(hold.resource).remove_user(this);
  holds_.clear();
}

}  // namespace graphlint::model
