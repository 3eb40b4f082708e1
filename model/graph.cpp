#include "model/graph.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

#include "trace/error.h"

namespace graphlint::model {
namespace {

std::shared_ptr<Graph> copy_of(const Graph& graph, int depth, std::size_t& node_count) {
  if (depth > kMaxNesting) throw DamagedTrace("its graphs nest deeper than the limit of 64");
  if ((node_count += graph.nodes.size() + 1) > kMaxNodes)
    throw DamagedTrace("a graph has more than the limit of 2,000,000 nodes");
  auto copy = std::make_shared<Graph>(Graph{graph.info, {}});
  copy->nodes.reserve(graph.nodes.size());
  std::vector<std::size_t> new_index;
  for (const Node& node : graph.nodes) {
    new_index.push_back(copy->nodes.size());
    if (!node.removed) copy->nodes.push_back(node);
  }
  for (Node& node : copy->nodes) {
    std::erase_if(node.dependencies,
                  [&graph](Node::Dependency dependency) { return graph.nodes[dependency.index].removed; });
    for (Node::Dependency& dependency : node.dependencies) dependency.index = new_index[dependency.index];
    for (auto& inner : node.graphs) inner = copy_of(*inner, depth + 1, node_count);
  }
  return copy;
}

}  // namespace

std::shared_ptr<Graph> snapshot(const Graph& graph) {
  std::size_t node_count = 0;
  return copy_of(graph, 0, node_count);
}

std::vector<Node::Dependency> sinks_of(const Graph& snapshot) {
  std::vector<bool> has_dependents(snapshot.nodes.size());
  for (const Node& node : snapshot.nodes) {
    for (const Node::Dependency dependency : node.dependencies) has_dependents[dependency.index] = true;
  }
  std::vector<Node::Dependency> sinks;
  for (std::size_t index = 0; index < snapshot.nodes.size(); ++index) {
    if (!has_dependents[index]) sinks.push_back({index});
  }
  return sinks;
}

const Node* find_node(const Graph& graph, NodeId id) {
  const Node* found = nullptr;
  for_each_node(graph, [&](const Node& node) {
    if (node.id == id) found = &node;
  });
  return found;
}

bool has_work(const Graph& graph) {
  bool found = false;
  for_each_node(graph,
                [&found](const Node& node) { found |= node.action->kind != NodeKind::kEmpty && node.graphs.empty(); });
  return found;
}

std::size_t shape_hash(const Graph& graph) {
  std::size_t hash = 0;
  for_each_node(graph, [&hash](const Node& node) {
    boost::hash_combine(hash, node.action->kind);
    for (const Node::Dependency dependency : node.dependencies) boost::hash_combine(hash, dependency.index + 256);
  });
  return hash;
}

Pairing pair_nodes(const Graph& first, const Graph& second) {
  Pairing pairing{std::vector(first.nodes.size(), Pairing::kUnpaired), first.nodes.size() == second.nodes.size()};
  std::vector<bool> taken(second.nodes.size());
  std::vector<std::size_t> pending;
  const auto pair_lists = [&](const std::vector<Node::Dependency>& ones, const std::vector<Node::Dependency>& others) {
    pairing.same_topology &= ones.size() == others.size();
    for (std::size_t at = 0; at < std::min(ones.size(), others.size()); ++at) {
      std::size_t& partner = pairing.partner[ones[at].index];
      if (partner == Pairing::kUnpaired && !taken[others[at].index]) {
        partner = others[at].index;
        taken[partner] = true;
        pending.push_back(ones[at].index);
      }
      pairing.same_topology &= partner == others[at].index && ones[at].programmatic == others[at].programmatic;
    }
  };
  pair_lists(sinks_of(first), sinks_of(second));
  while (!pending.empty()) {
    const std::size_t index = pending.back();
    pending.pop_back();
    pair_lists(first.nodes[index].dependencies, second.nodes[pairing.partner[index]].dependencies);
  }
  return pairing;
}

}  // namespace graphlint::model
