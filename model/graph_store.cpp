#include "model/graph_store.h"

#include <algorithm>

#include "trace/error.h"

namespace graphlint::model {
namespace {

int height_of(const Graph& graph) {
  int height = 0;
  for (const Node& node : graph.nodes) {
    for (const auto& inner : node.graphs) height = std::max(height, height_of(*inner));
  }
  return height + 1;
}

}  // namespace

GraphStore::Entry& GraphStore::create(events::GraphHandle handle, std::shared_ptr<GraphInfo> info) {
  if (Entry* old = find(handle); old != nullptr && old->owner == nullptr) destroy(*old);
  auto graph = std::make_shared<Graph>(Graph{std::move(info), {}});
  Entry& entry = entries_[graph.get()] = {graph, handle};
  return *(by_handle_[handle] = &entry);
}

GraphStore::Entry* GraphStore::copy(const events::GraphCopied& copied, std::shared_ptr<GraphInfo> info) {
  if (copied.original == copied.copy) return nullptr;
  Entry& entry = create(copied.copy, std::move(info));
  Entry* original = find(copied.original);
  if (original == nullptr) return &entry;
  entry.leases = original->outermost().leases;

  // In the original's order, since "the later node" and the pairing of updates go by it.
  std::map<std::size_t, const events::GraphCopied::Pair*> pairs;
  for (const auto& pair : copied.nodes) {
    if (const NodePlace* place = find(pair.original); place != nullptr && place->entry == original)
      pairs[place->index] = &pair;
  }
  const std::shared_ptr<const Graph> source = original->graph;
  std::unordered_map<std::size_t, std::size_t> new_index;
  for (const auto& [index, pair] : pairs) {
    const NodePlace place = add_node(entry, pair->copy, source->nodes[index].action);
    new_index[index] = place.index;
    if (pair->child != events::GraphHandle::kNone) embed(place, {pair->child});
  }
  for (const auto& [index, copy_index] : new_index) {
    for (const Node::Dependency dependency : source->nodes[index].dependencies) {
      const auto from = new_index.find(dependency.index);
      if (from != new_index.end())
        entry.graph->nodes[copy_index].dependencies.push_back({from->second, dependency.programmatic});
    }
  }
  return &entry;
}

void GraphStore::destroy(Entry& entry) {
  const std::shared_ptr<Graph> graph = entry.graph;
  forget(*graph);
}

GraphStore::Entry* GraphStore::find(events::GraphHandle handle) const {
  const auto entry = by_handle_.find(handle);
  return entry != by_handle_.end() ? entry->second : nullptr;
}

const GraphStore::NodePlace* GraphStore::find(events::NodeHandle handle) const {
  const auto entry = nodes_.find(handle);
  return entry != nodes_.end() ? &entry->second : nullptr;
}

GraphStore::NodePlace GraphStore::add_node(Entry& entry, events::NodeHandle handle,
                                           std::shared_ptr<const Action> action) {
  std::vector<Node>& nodes = entry.graph->nodes;
  if (nodes.size() >= kMaxNodes) throw DamagedTrace("a graph has more than the limit of 2,000,000 nodes");
  nodes.push_back({NodeId{++node_count_}, handle, std::move(action)});
  return nodes_[handle] = {&entry, nodes.size() - 1};
}

void GraphStore::remove_node(NodePlace place) {
  forget_inner_graphs(place.node());
  place.node().removed = true;
  nodes_.erase(place.node().handle);
}

bool GraphStore::add_dependency(NodePlace place, const events::Dependency& dependency) const {
  const NodePlace* from = find(dependency.node);
  if (from == nullptr || from->entry != place.entry) return false;
  place.node().dependencies.push_back({from->index, dependency.programmatic});
  return true;
}

void GraphStore::remove_dependency(NodePlace place, events::NodeHandle from) const {
  const NodePlace* other = find(from);
  if (other == nullptr) return;
  std::erase_if(place.node().dependencies,
                [other](Node::Dependency dependency) { return dependency.index == other->index; });
}

void GraphStore::embed(NodePlace place, const std::vector<events::GraphHandle>& handles) {
  forget_inner_graphs(place.node());
  const bool are_new = place.node().action->kind == NodeKind::kConditional;
  int depth = 0;
  for (const Entry* next = place.entry; next != nullptr; next = next->owner) ++depth;
  Entry& outermost = place.entry->outermost();
  for (const events::GraphHandle handle : handles) {
    Entry* inner = find(handle);
    if (inner == &outermost) throw DamagedTrace("a graph contains itself");
    if (inner == nullptr || inner->owner != nullptr || are_new) inner = &create(handle, nullptr);
    if (depth + height_of(*inner->graph) > kMaxNesting)
      throw DamagedTrace("its graphs nest deeper than the limit of 64");
    inner->owner = place.entry;
    inner->graph->info = nullptr;
    outermost.leases.insert(outermost.leases.end(), inner->leases.begin(), inner->leases.end());
    inner->leases.clear();
    place.node().graphs.push_back(inner->graph);
  }
}

std::vector<GraphStore::Entry*> GraphStore::outermost_graphs() {
  std::vector<Entry*> found;
  for (auto& [graph, entry] : entries_) {
    if (graph->info) found.push_back(&entry);
  }
  std::ranges::sort(found, {}, [](const Entry* entry) { return entry->graph->info->number; });
  return found;
}

void GraphStore::forget_inner_graphs(Node& node) {
  for (const auto& inner : node.graphs) forget(*inner);
  node.graphs.clear();
}

// A handle may already belong to something newer, which keeps it.
void GraphStore::forget(const Graph& graph) {
  const auto entry = entries_.find(&graph);
  if (entry == entries_.end()) return;
  for (const Node& node : graph.nodes) {
    for (const auto& inner : node.graphs) forget(*inner);
    if (const NodePlace* place = find(node.handle); place != nullptr && place->entry == &entry->second)
      nodes_.erase(node.handle);
  }
  if (find(entry->second.handle) == &entry->second) by_handle_.erase(entry->second.handle);
  entries_.erase(entry);
}

}  // namespace graphlint::model
