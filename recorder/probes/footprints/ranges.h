// Turns the table's slots into each kernel's ranges.
#pragma once

#include <span>
#include <unordered_map>

#include "recorder/probes/footprints/table.h"
#include "trace/events/types.h"

namespace graphlint::recorder::footprints {

using FootprintsByGrid = std::unordered_map<std::uint32_t, events::KernelFootprint*>;

// It sorts the slots. Neighbouring bytes become one piece, and equal pieces at equal distances one range.
void add_ranges(std::span<Slot> slots, const FootprintsByGrid& footprints);

}  // namespace graphlint::recorder::footprints
