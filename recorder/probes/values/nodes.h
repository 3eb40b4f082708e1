// What is to be read around each node of the program's graphs.
#pragma once

#include <cuda.h>

#include <optional>

#include "recorder/probes/values/targets.h"

namespace graphlint::recorder::values {

struct NodeTargets {
  Targets before{}, after{};
  std::optional<events::Region> allocation{};  // that it makes
  events::ContextId context{};                 // in which it does
};

NodeTargets node_targets_of(const events::Operation& operation);

// An entry lasts until the driver uses its handle again, so there are no more than the driver has had room for.
void set_targets(CUgraphNode node, NodeTargets targets);
NodeTargets targets_of(CUgraphNode node);
void add_targets(CUgraphNode first, CUgraphNode last, const Targets& after);

}  // namespace graphlint::recorder::values
