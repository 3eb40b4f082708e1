// The nn.Module that a thread is in, and the names of a model's parameters and buffers.
#pragma once

#include <cstdint>

#include "trace/events/events.h"

namespace graphlint::recorder::torch {

struct alignas(8) ModulePath {
  events::NameId model{}, path{};
  bool operator==(const ModulePath&) const = default;
};

enum class NewModel : std::uint8_t { kLeaveUnnamed, kNameIfGilIsHeld, kName };

// From this thread's Python frames. Naming a model takes the GIL.
ModulePath current_module(NewModel new_model);

// A backward node belongs to the module whose operator made it.
struct Forward {
  ModulePath module;
  events::StackId stack{};
};
void note_forward_of_node(std::int64_t sequence_number, Forward forward);
Forward forward_of_node(std::int64_t sequence_number);

// Once a named tensor has gone, its model may be another by the next capture.
void note_block_released(events::Address address);
void forget_changed_models();

}  // namespace graphlint::recorder::torch
