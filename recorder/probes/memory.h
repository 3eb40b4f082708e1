// The program's device memory and blocks. A probe must never touch what the program's own work could not.
#pragma once

#include <cstdint>
#include <optional>

#include "recorder/driver/item_types.h"
#include "trace/events/events.h"

namespace graphlint::recorder::probes {

void note_memory(const events::Allocated& allocated);
void note_memory(const events::Released& released);
void note_tensor(const events::Tensor& tensor);

// What an address that a kernel was given leads to.
struct Reach {
  std::uint64_t bytes = 0;               // up to the end of its block
  ItemType type = kUntyped;              // that this part of its block was last used as
  std::optional<events::Tensor> tensor;  // the latest that began at this address
  bool is_safe_to_guess = false;         // its memory cannot go while work is pending
};

// `type` is remembered from that address on, unless it is kUntyped.
std::optional<Reach> reach_of(events::Address address, ItemType type);

enum class Residence : std::uint8_t { kUnknown, kOtherContext, kAllocationNode, kHere };

namespace locked {
Residence residence_of(events::Address address, std::uint64_t bytes, events::ContextId context);

// The beginning of the block that holds the address, or else of the allocation; 0 if there is none.
events::Address buffer_around(events::Address address);

// Changes whenever the driver's memory comes or goes.
std::uint64_t memory_version();
}  // namespace locked

}  // namespace graphlint::recorder::probes
