// Where the driver's allocations lie, so that the recorder can tell most addresses apart without asking it.
#pragma once

#include <cstdint>

#include "trace/events/events.h"

namespace graphlint::recorder {

// Needs no lock, and is true for everything in a GiB that has ever held an allocation.
bool is_near_allocation(events::Address word);

void note_allocated_range(events::Address address, std::uint64_t size);

void log_allocated(const events::Allocated& allocated);
void log_released(const events::Released& released);

namespace locked {
// False also for what the driver allocated by itself, or for a graph.
bool is_in_live_allocation(events::Address address);

// When a context ends, which frees many at once.
void forget_live_allocations();
}  // namespace locked

}  // namespace graphlint::recorder
