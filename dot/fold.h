// Decides which nodes of one graph get a box of their own, and which share one.
#pragma once

#include <cstddef>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include "model/graph.h"

namespace graphlint::dot {

using NodePair = std::pair<model::NodeId, model::NodeId>;

struct Piece {
  std::vector<std::size_t> members;    // indices into the graph's nodes
  std::vector<std::size_t> pattern{};  // the earlier nodes whose kernels the members repeat, if they do
};

struct Folding {
  const std::unordered_set<model::NodeId>& focus;  // never folded
  std::span<const NodePair> unordered;             // no fold may suggest a path between these
  std::size_t budget = 0;                          // of boxes beyond the focus; with 0, all between it folds
  std::size_t radius = 0;                          // of the neighbours that stay with the focus
  bool may_be_wide = false;                        // otherwise the budget and radius shrink to fit a screen
};

// In running order.
std::vector<Piece> fold(const model::Graph& graph, Folding folding);
std::vector<Piece> unfolded(const model::Graph& graph);

// For each node, the index of its piece.
std::vector<std::size_t> piece_of_nodes(std::span<const Piece> pieces, std::size_t node_count);

}  // namespace graphlint::dot
