// CUDA lets no node be removed from a graph that has memory nodes. A probe's nodes stay there, and are hidden.
#pragma once

#include <cuda.h>

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace graphlint::recorder {

// From now on, every node that runs this kernel is hidden. It takes two words.
void hide_nodes_of(CUfunction kernel);
bool any_node_is_hidden();

// Its kernel's arguments, if the node is hidden.
using HiddenTag = std::array<std::uint64_t, 2>;
std::optional<HiddenTag> tag_of_hidden(CUgraphNode node);

// What the driver would list without the hidden ones. Only edges have a second node.
struct Listed {
  CUgraphNode first = nullptr, second = nullptr;
  CUgraphEdgeData data{};
};
std::vector<Listed> visible_nodes(CUgraph graph);
std::vector<Listed> visible_roots(CUgraph graph);
std::vector<Listed> visible_edges(CUgraph graph);
std::vector<Listed> visible_dependencies(CUgraphNode node);
std::vector<Listed> visible_dependents(CUgraphNode node);

std::size_t count_nodes(CUgraph graph);

}  // namespace graphlint::recorder
