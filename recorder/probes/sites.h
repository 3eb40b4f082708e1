// Where probes' kernels go in a graph. It depends on nothing but the graph's shape, so that updates still match.
#pragma once

#include <functional>
#include <span>

#include "recorder/probes/additions.h"

namespace graphlint::recorder::probes {

// Ahead of a node or behind it. In a chain, one site ends a node and begins the next.
// Nodes go by their number among all of the executable's.
struct Site {
  std::size_t ended = Outline::kNone, begins = Outline::kNone;
  bool is_alone = false;  // no node of its graph can run beside it
  std::size_t first_of_graph = 0;
};

using Fitter = std::function<KernelCall(const Site& site)>;

// Each site gets one kernel from each fitter, the last one's nearest to the node. `first` is the number of the
// outline's first node, and everything follows `start` unless that is null.
void fit_sites(const Outline& outline, std::size_t first, CUgraphNode start, std::span<const Fitter> fitters,
               Additions& additions);

}  // namespace graphlint::recorder::probes
