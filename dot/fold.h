// Decides which nodes of one graph get a box of their own, and which share one.
#pragma once

#include <cstddef>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include "dot/diagram.h"
#include "model/graph.h"

namespace graphlint::dot {

using NodePair = std::pair<model::NodeId, model::NodeId>;

struct Piece {
  std::vector<std::size_t> members;    // indices into the graph's nodes
  std::vector<std::size_t> pattern{};  // the earlier nodes whose kernels the members repeat, if they do

  // Only folding by an outline gives these.
  std::vector<Line> lines{};
  ClusterIndex frame{};
  std::size_t column = 0;
};

struct Folded {
  std::vector<Piece> pieces;      // in running order
  std::vector<Cluster> frames{};  // parents first

  [[nodiscard]] bool has_columns() const { return pieces.back().column != 0; }
};

struct Folding {
  const std::unordered_set<model::NodeId>& focus;  // never folded
  std::span<const NodePair> unordered;             // no fold may suggest a path between these
  std::size_t budget = 0;                          // of boxes beyond the focus; with 0, all between it folds
  std::size_t radius = 0;                          // of the neighbours that stay with the focus
  bool may_be_wide = false;                        // otherwise the budget and radius shrink to fit a screen
};

// What any folding starts from. All but the order are by the nodes' indices.
struct Arrangement {
  std::vector<std::vector<std::size_t>> dependents;
  std::vector<std::size_t> order;  // a running order, in which each side is one stretch
  std::vector<unsigned> sides{};   // a bit for each end of a missing edge that the node follows
  std::vector<bool> kept{};        // the focus and its neighbours
};
Arrangement arrange(const model::Graph& graph, const Folding& folding);

constexpr std::size_t kSmallGraph = 20;

// In running order.
std::vector<Piece> fold(const model::Graph& graph, Folding folding);
std::vector<Piece> unfolded(const model::Graph& graph);

// For each node, the index of its piece.
std::vector<std::size_t> piece_of_nodes(std::span<const Piece> pieces, std::size_t node_count);

}  // namespace graphlint::dot
