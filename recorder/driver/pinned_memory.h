// The pinned memory that the recorder can read without harm, and samples of what it holds.
#pragma once

#include <cstdint>
#include <string>

#include "trace/events/types.h"

namespace graphlint::recorder {

// `flags` are those of cuMemHostAlloc or cuMemHostRegister.
void note_pinned(events::MemoryKind kind, events::Address address, std::uint64_t size, unsigned flags);

// Needs no lock.
bool has_pinned_memory();

namespace locked {
void forget_pinned(events::Address address);
void forget_pinned_of(events::ContextId context);

// From there to the end of its allocation; 0 for any other memory.
std::uint64_t pinned_bytes_from(events::Address address);

// All of a small range, and of a large one its first KiB and pieces of the rest. False if it cannot be read.
bool sample_pinned(events::Address address, std::uint64_t size, std::string& sample);
}  // namespace locked

}  // namespace graphlint::recorder
