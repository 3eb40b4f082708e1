// Pairs the nodes of two graphs as a reader would, so that one inserted node is one difference.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "analyzers/compare/diff_nodes.h"
#include "model/graph.h"

namespace graphlint::analyzers {

constexpr std::size_t kUnpaired = model::Pairing::kUnpaired;

// For each node of one graph, its index in the other, or kUnpaired.
using Partners = std::vector<std::size_t>;

Partners align_nodes(const model::Graph& before, const model::Graph& after, Comparison comparison);
Partners inverse_of(const Partners& partners, std::size_t other_size);

// As indices into `graph`.
std::vector<std::pair<std::size_t, std::size_t>> edges_only_in(const model::Graph& graph, const model::Graph& other,
                                                               const Partners& partners);

}  // namespace graphlint::analyzers
