// How one graph differs from another, of the same run, another run or a dump.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "analyzers/compare/diff_nodes.h"
#include "analyzers/node_order.h"

namespace graphlint::analyzers {

struct NodeDifference {
  const model::Node* before = nullptr;  // null if it was added
  const model::Node* after = nullptr;   // null if it was removed
  std::vector<Change> changes{};
};

// Its nodes are those of the graph that has the edge.
struct EdgeDifference {
  bool added = false;
  const model::Node *from = nullptr, *to = nullptr;
};

struct GraphDiff {
  struct Side {
    std::shared_ptr<const model::Graph> graph;
    NodeNumbers numbers;
  };
  Side before, after;
  std::vector<NodeDifference> nodes{};
  std::vector<EdgeDifference> edges{};
  std::unordered_map<const model::Node*, const model::Node*> partners{};  // from before to after

  // Why cudaGraphExecUpdate would refuse. Empty if nothing that graphlint can see would make it.
  std::vector<std::string> update_obstacles{};

  [[nodiscard]] bool is_empty() const { return nodes.empty() && edges.empty(); }
};

// Takes snapshots of whole graphs.
GraphDiff diff_graphs(std::shared_ptr<const model::Graph> before, std::shared_ptr<const model::Graph> after,
                      StructBytes struct_bytes = StructBytes::kIgnore);

std::string summary_of(const GraphDiff& diff);         // "1 node added, 2 nodes changed, 1 edge added"
std::string update_verdict_of(const GraphDiff& diff);  // one sentence

}  // namespace graphlint::analyzers
