#include "recorder/driver.h"

#include "recorder/loader.h"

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
  size_t count = 0;
  if (!ask(nullptr, nullptr, count) || count == 0) return {};
  std::vector<CUgraphNode> nodes(count);
  std::vector<CUgraphEdgeData> edges(count);
  if (!ask(nodes.data(), edges.data(), count)) return {};
  std::vector<events::Dependency> found;
  for (size_t index = 0; index < count; ++index) {
    found.push_back({handle_of(nodes[index]), edges[index].type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC});
  }
  return found;
}

}  // namespace graphlint::recorder
