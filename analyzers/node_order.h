// The order and the numbers by which pictures and diffs present a graph's nodes.
#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "model/graph.h"

namespace graphlint::analyzers {

// Indices into graph.nodes: each after its dependencies, and otherwise in order of creation. Cycles come last.
std::vector<std::size_t> running_order(const model::Graph& graph);

// For each node, the indices of those that depend on it.
std::vector<std::vector<std::size_t>> dependents_in(const model::Graph& graph);

// From 0 in order of creation, nested graphs included. A dump with no nested graphs numbers its nodes the same way.
using NodeNumbers = std::unordered_map<model::NodeId, std::size_t>;
NodeNumbers number_nodes(const model::Graph& graph);

}  // namespace graphlint::analyzers
