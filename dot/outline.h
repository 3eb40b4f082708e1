// A graph as a tree of modules, repeats and operators. Each part is a stretch of the running order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "dot/fold.h"
#include "dot/places.h"

namespace graphlint::dot {

struct Part {
  enum class Kind : std::uint8_t {
    kNode,
    kOperator,  // the nodes of one call
    kPlace,
    kRepeat,  // the parts of the first round, and then one part of the kind below
    kCopies,  // the other rounds
  };
  Kind kind{};
  std::span<const std::size_t> members{};  // indices into the graph's nodes
  std::vector<Part> parts{};
  const Place* place = nullptr;
  std::size_t times = 1;      // the rounds of a repeat or its copies
  std::size_t signature = 0;  // equal for parts with the same kernels, in places of the same names but for numbers
  bool has_focus = false;
};

using Parts = std::span<const Part>;

// Of neighbouring parts.
std::span<const std::size_t> members_of(Parts parts);

// One list of parts for each side of the arrangement. They point into it and into the places.
std::vector<std::vector<Part>> outline_of(const model::Graph& graph, const Places& places,
                                          const Arrangement& arrangement);

}  // namespace graphlint::dot
