// A graph's nodes and edges as the driver has them, with the graphs inside it.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <utility>
#include <vector>

#include "recorder/driver/hidden_nodes.h"

namespace graphlint::recorder::probes {

struct Outline {
  static constexpr std::size_t kNone = SIZE_MAX;

  struct Node {
    CUgraphNode handle = nullptr;
    std::vector<std::size_t> dependencies{};  // in the driver's order, each once
    std::vector<Outline> inner{};
    bool is_alone = false;               // every other node of its graph comes before or after it
    std::size_t previous_alone = kNone;  // if it is, and so is the node right before it
    bool is_followed_by_alone = false;   // the same, seen from that node
  };

  explicit Outline(CUgraph handle);

  // With those of the graphs inside, each after its owner.
  [[nodiscard]] std::vector<CUgraphNode> all_nodes() const;

  CUgraph graph;
  std::vector<Node> nodes;
  std::vector<std::pair<CUgraphNode, HiddenTag>> hidden;  // here or inside, and not among the nodes
  bool has_memory_nodes = false;                          // here or inside; CUDA then lets no node be removed
};

}  // namespace graphlint::recorder::probes
