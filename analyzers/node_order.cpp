#include "analyzers/node_order.h"

#include <queue>

namespace graphlint::analyzers {

std::vector<std::vector<std::size_t>> dependents_in(const model::Graph& graph) {
  std::vector<std::vector<std::size_t>> dependents(graph.nodes.size());
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    for (const auto dependency : graph.nodes[index].dependencies) dependents[dependency.index].push_back(index);
  }
  return dependents;
}

std::vector<std::size_t> running_order(const model::Graph& graph) {
  const auto dependents = dependents_in(graph);
  std::vector<std::size_t> order, waiting_for;
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (const model::Node& node : graph.nodes) {
    if (node.dependencies.empty()) ready.push(waiting_for.size());
    waiting_for.push_back(node.dependencies.size());
  }
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const std::size_t next : dependents[order.back()]) {
      if (--waiting_for[next] == 0) ready.push(next);
    }
  }
  for (std::size_t index = 0; index < waiting_for.size(); ++index) {
    if (waiting_for[index] != 0) order.push_back(index);
  }
  return order;
}

NodeNumbers number_nodes(const model::Graph& graph) {
  NodeNumbers numbers;
  model::for_each_node(graph, [&numbers](const model::Node& node) { numbers.emplace(node.id, numbers.size()); });
  return numbers;
}

}  // namespace graphlint::analyzers
