// Shows that a probe leaves the program's own graph as it was.
#pragma once
#include "../cuda/setup.cuh"

#define EXPECT(condition) ((condition) ? void() : (std::printf("line %d fails\n", __LINE__), require(false)))

bool has_size(cudaGraph_t graph, size_t nodes, size_t edges) {
  size_t node_count = 0, edge_count = 0;
  TRY(cudaGraphGetNodes(graph, nullptr, &node_count));
  TRY(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edge_count));
  return node_count == nodes && edge_count == edges;
}
