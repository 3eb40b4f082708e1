// How the graphs that one line makes differ from each other.
#pragma once

#include <span>
#include <string>

#include "model/graph.h"

namespace graphlint::analyzers {

// Hashes. An operator or a library's function counts as the same work whichever kernels it picks.
struct GraphShape {
  std::size_t work = 0, sizes = 0;
};
GraphShape shape_of(const model::Graph& graph);

// "`self` of aten::mm, from float16[800, 512] to float16[1032, 512]". Empty if they have the same work and sizes.
std::string what_differs(std::span<const model::Graph* const> graphs);

}  // namespace graphlint::analyzers
