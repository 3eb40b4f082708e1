#include "recorder/probes/outline.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

#include "recorder/driver/nodes.h"
#include "recorder/driver/queries.h"

namespace graphlint::recorder::probes {
namespace {

using Edges = std::vector<std::vector<std::size_t>>;

// Shorter than the graph if that has a cycle.
std::vector<std::size_t> topological_order(const Edges& before, const Edges& after) {
  std::vector<std::size_t> order, awaited(before.size());
  for (std::size_t node = 0; node < before.size(); ++node) {
    awaited[node] = before[node].size();
    if (awaited[node] == 0) order.push_back(node);
  }
  for (std::size_t done = 0; done < order.size(); ++done) {
    for (const std::size_t next : after[order[done]]) {
      if (--awaited[next] == 0) order.push_back(next);
    }
  }
  return order;
}

// A node follows all earlier ones if it is the only one so far that nothing follows.
std::vector<bool> follows_all_earlier(std::span<const std::size_t> order, const Edges& before) {
  std::vector<bool> follows_all(before.size()), is_followed(before.size());
  std::size_t unfollowed = 0;
  for (const std::size_t node : order) {
    for (const std::size_t earlier : before[node]) {
      if (!is_followed[earlier]) --unfollowed;
      is_followed[earlier] = true;
    }
    follows_all[node] = ++unfollowed == 1;
  }
  return follows_all;
}

void find_lone_nodes(std::vector<Outline::Node>& nodes) {
  Edges before(nodes.size()), after(nodes.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    before[node] = nodes[node].dependencies;
    for (const std::size_t earlier : before[node]) after[earlier].push_back(node);
  }
  const std::vector<std::size_t> order = topological_order(before, after), backwards(order.rbegin(), order.rend());
  if (order.size() != nodes.size()) return;
  const std::vector<bool> follows = follows_all_earlier(order, before),
                          precedes = follows_all_earlier(backwards, after);
  std::size_t previous = Outline::kNone;
  for (const std::size_t index : order) {
    Outline::Node& node = nodes[index];
    node.is_alone = follows[index] && precedes[index];
    if (node.is_alone && previous != Outline::kNone) {
      node.previous_alone = previous;
      nodes[previous].is_followed_by_alone = true;
    }
    previous = node.is_alone ? index : Outline::kNone;
  }
}

void collect(const Outline& outline, std::vector<CUgraphNode>& handles) {
  for (const Outline::Node& node : outline.nodes) {
    handles.push_back(node.handle);
    for (const Outline& inner : node.inner) collect(inner, handles);
  }
}

}  // namespace

Outline::Outline(CUgraph handle) : graph(handle) {
  std::unordered_map<CUgraphNode, std::size_t> index_of;
  for (CUgraphNode node : nodes_of(graph)) {
    if (const auto tag = tag_of_hidden(node)) {
      hidden.emplace_back(node, *tag);
      continue;
    }
    index_of[node] = nodes.size();
    nodes.push_back({node});
  }
  std::vector<std::size_t> last_dependent(nodes.size(), kNone);  // two nodes can have an edge for each port
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    Node& node = nodes[index];
    for (const events::Dependency& dependency : dependencies_of(node.handle)) {
      const auto earlier = index_of.find(driver_node(dependency.node));
      if (earlier != index_of.end() && std::exchange(last_dependent[earlier->second], index) != index)
        node.dependencies.push_back(earlier->second);
    }
    CUgraphNodeType type{};
    driver().node_type(node.handle, &type);
    has_memory_nodes |= type == CU_GRAPH_NODE_TYPE_MEM_ALLOC || type == CU_GRAPH_NODE_TYPE_MEM_FREE;
    for (CUgraph handle_inside : graphs_inside(node.handle, type)) {
      const Outline& inner = node.inner.emplace_back(handle_inside);
      has_memory_nodes |= inner.has_memory_nodes;
      hidden.insert(hidden.end(), inner.hidden.begin(), inner.hidden.end());
    }
  }
  find_lone_nodes(nodes);
}

std::vector<CUgraphNode> Outline::all_nodes() const {
  std::vector<CUgraphNode> handles;
  collect(*this, handles);
  return handles;
}

}  // namespace graphlint::recorder::probes
