// An action's uses as its reader thinks of them: one for each argument, with one direction.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/action.h"

namespace graphlint::analyzers {

enum class Direction : std::uint8_t { kUnknown, kRead, kMayWrite, kWrite, kReadWrite };

std::string_view name_of(Direction direction);  // "read-write"
Direction direction_of(model::Access access);

// Of two uses of one buffer. A buffer is only read if both say so.
Direction combined(Direction one, Direction other);

struct Operand {
  const model::Use* use = nullptr;  // points into the action
  Direction direction{};
};

// Without the words that are likely to be padding.
std::vector<Operand> operands_of(const model::Action& action);

}  // namespace graphlint::analyzers
