// Whether one box for some nodes would draw a path that the graph lacks.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "model/graph.h"

namespace graphlint::dot {

// True unless each member with an edge from outside has a path to each with an edge to outside. The members are in
// running order. It may err towards true.
bool suggests_false_order(const model::Graph& graph, const std::vector<std::vector<std::size_t>>& dependents,
                          std::span<const std::size_t> members);

}  // namespace graphlint::dot
