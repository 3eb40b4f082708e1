// Cuts an operand into the rows and parts that the GPU sums, and puts the sums together again.
#pragma once

#include <optional>
#include <string_view>

#include "recorder/probes/values/scan.h"
#include "trace/events/events.h"

namespace graphlint::recorder::values {

bool is_float(std::string_view type);

// Of all its elements, whether or not they share memory.
std::uint64_t bytes_in(const events::LayoutDefined& layout);

struct Cut {
  Job job{};  // without its first slot
  std::uint32_t slots = 0;
  std::uint64_t span = 0;     // in bytes, from its first element to its last
  std::uint32_t scalars = 1;  // in each element: 2 if it is complex
};

// Nothing if it is empty, misaligned, or has too many dimensions that cannot be merged.
std::optional<Cut> cut(events::Address address, const events::LayoutDefined& layout);

// Fills in what was found. False if any of its slots was not written.
bool gather(const Cut& cut, const Slot* slots, events::OperandValues& values);

}  // namespace graphlint::recorder::values
