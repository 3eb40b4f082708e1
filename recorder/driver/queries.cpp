#include "recorder/driver/queries.h"

#include <algorithm>
#include <array>

#include "recorder/core/lookup.h"
#include "recorder/core/symbols.h"

namespace graphlint::recorder {

void* driver_symbol(const char* symbol) {
  void* found = symbol_in("libcuda.so.1", symbol);
  return found != nullptr ? found : next_symbol(symbol);
}

void* next_driver_definition(const char* symbol) {
  void* found = next_symbol(symbol);
  return found != nullptr ? found : driver_symbol(symbol);
}

const Driver& driver() {
  static Lookup<Driver> found;
  return found.get([] { return Driver{}; });
}

std::vector<CUgraphNode> nodes_of(CUgraph graph) {
  size_t count = 0;
  if (driver().graph_nodes(graph, nullptr, &count) != CUDA_SUCCESS || count == 0) return {};
  std::vector<CUgraphNode> nodes(count);
  if (driver().graph_nodes(graph, nodes.data(), &count) != CUDA_SUCCESS) return {};
  nodes.resize(count);
  return nodes;
}

std::vector<events::Dependency> dependencies_of(CUgraphNode node) {
  const auto ask = [node](CUgraphNode* nodes, CUgraphEdgeData* edges, size_t& count) {
    return (driver().dependencies.function != nullptr ? driver().dependencies(node, nodes, edges, &count)
                                                      : driver().dependencies_v1(node, nodes, &count)) == CUDA_SUCCESS;
  };
  std::vector<events::Dependency> found;
  const auto read = [&](auto nodes, auto edges) {
    size_t count = nodes.size();
    if (count == 0 || !ask(nodes.data(), edges.data(), count)) return false;
    found.clear();
    found.reserve(count);
    for (size_t index = 0; index < std::min(count, nodes.size()); ++index)
      found.push_back({handle_of(nodes[index]), edges[index].type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC});
    return count < nodes.size();
  };
  // Most nodes have one, and then need not be asked how many they have.
  constexpr size_t kFew = 4;
  const bool has_all = read(std::array<CUgraphNode, kFew>{}, std::array<CUgraphEdgeData, kFew>{});
  if (size_t count = 0; !has_all && ask(nullptr, nullptr, count))
    read(std::vector<CUgraphNode>(count), std::vector<CUgraphEdgeData>(count));
  return found;
}

}  // namespace graphlint::recorder
