// Finds pairs of nodes that conflict and that no path orders, without comparing all pairs.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>
#include <vector>

#include "model/summary.h"
#include "model/topology.h"

namespace graphlint::analyzers {

struct NodeUse {
  const model::Node& node;
  const model::Use& use;
};
using ReportUnordered = std::function<void(NodeUse one, NodeUse other)>;

// An access may stand in for an equal one before it, so not every pair is reported. False if so many
// different ranges overlap that only some of them were compared.
[[nodiscard]] bool find_unordered_uses(const model::Graph& snapshot, const ReportUnordered& report);

// For a graph whose edges stay while some of its nodes get new addresses. The graph must outlive it.
class UseIndex {
 public:
  // Of the graph as it was before its latest edits.
  UseIndex(const model::Graph& graph, const std::vector<model::NodeEdit>& edits);

  // Reports the pairs that the edits bring about.
  void apply(const std::vector<model::NodeEdit>& edits, const ReportUnordered& report);

 private:
  // By address and position. Extents within one shelf differ by less than half, which bounds a search's start.
  using Shelf = std::multimap<std::pair<model::Address, std::size_t>, model::Use>;
  using Shelves = std::map<std::uint64_t, Shelf>;  // by their greatest extent

  Shelf& shelf_for(const model::Use& use);
  void add(NodeUse added);
  void remove(NodeUse removed);
  void find_unordered(NodeUse mine, const ReportUnordered& report);

  model::Topology topology_;
  std::unordered_map<const model::Node*, std::size_t> positions_;  // empty if no two nodes can overlap
  Shelves readers_, writers_;
};

}  // namespace graphlint::analyzers
