// What the probe reads for an action: its operands, as far as their extents and types are known.
#pragma once

#include <span>
#include <vector>

#include "recorder/driver/operator_tensors.h"
#include "trace/events/types.h"

namespace graphlint::recorder::values {

using Role = events::OperandValues::Role;

struct Target {
  events::Address address = 0;
  events::LayoutId layout{};
  Role role{};
  std::uint32_t argument = 0;
  bool is_exact = false;
  std::uint64_t call = 0;  // the operator's, if it is one of its tensors
};
using Targets = std::vector<Target>;

// To be read once the action has run.
Targets targets_of(const events::Operation& operation);
Targets targets_of(std::span<const events::Region> regions);
Targets targets_of(const OperatorTensors& tensors);

// Those of them that may hold a NaN before it runs, and keep it.
Targets targets_before(const Targets& after);

}  // namespace graphlint::recorder::values
