// Where the driver's allocations lie, so that the recorder can tell most addresses apart without asking it.
#pragma once

#include <cstdint>
#include <optional>

#include "trace/events/events.h"

namespace graphlint::recorder {

// Needs no lock, and is true for everything in a GiB that has ever held an allocation.
bool is_near_allocation(events::Address word);

void note_allocated_range(events::Address address, std::uint64_t size);

struct LiveAllocation {
  std::uint64_t size = 0;
  events::ContextId context{};  // none for memory that belongs to no one context
  std::uint32_t opens = 1;      // the driver counts how often imported memory was opened
  bool free_waits = false;      // for the device
};

enum class Freeing : bool { kDoesNotWait, kWaits };

void log_allocated(const events::Allocated& allocated, Freeing freeing);

// Returns what the recorder knew about it until now, for the case that the driver refuses.
std::optional<LiveAllocation> log_released(const events::Released& released);
void restore_allocation(events::Address address, const LiveAllocation& allocation);

namespace locked {
// False also for what the driver allocated by itself, or for a graph.
bool is_in_live_allocation(events::Address address);

// When a context ends, which frees many at once.
void forget_allocations_of(events::ContextId context);
}  // namespace locked

}  // namespace graphlint::recorder
