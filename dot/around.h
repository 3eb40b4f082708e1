// The nodes that --around names.
#pragma once

#include <string>
#include <vector>

#include "dot/captions.h"

namespace graphlint::dot {

// The first few of what `wanted` is first found to be: a node's number, a file:line, a module or a range, an operator,
// a tensor, or part of a kernel's name.
std::vector<model::NodeId> nodes_around(const model::Graph& graph, const Captions& captions, const std::string& wanted);

}  // namespace graphlint::dot
