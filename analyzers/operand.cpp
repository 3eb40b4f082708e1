#include "analyzers/operand.h"

#include <algorithm>
#include <array>

namespace graphlint::analyzers {

std::string_view name_of(Direction direction) {
  constexpr std::array<std::string_view, 5> kNames{"unknown", "read", "may-write", "write", "read-write"};
  return kNames.at(static_cast<std::size_t>(direction));
}

Direction direction_of(model::Access access) {
  switch (access) {
    case model::Access::kRead:
      return Direction::kRead;
    case model::Access::kMayWrite:
      return Direction::kMayWrite;
    case model::Access::kWrite:
      return Direction::kWrite;
    default:
      return Direction::kUnknown;
  }
}

Direction combined(Direction one, Direction other) {
  const auto [weaker, stronger] = std::minmax(one, other);
  if (weaker == Direction::kRead && stronger == Direction::kWrite) return Direction::kReadWrite;
  return stronger == Direction::kRead ? weaker : stronger;
}

std::vector<Operand> operands_of(const model::Action& action) {
  std::vector<Operand> operands;
  for (const model::Use& use : action.uses) {
    if (use.certainty == model::Certainty::kPadding) continue;
    // What a kernel changes in place is a use that reads and then one that writes.
    const model::Use* last = action.kernel != nullptr && !operands.empty() ? operands.back().use : nullptr;
    if (last != nullptr && last->offset == use.offset && last->argument == use.argument && last->region == use.region) {
      operands.back().direction = combined(operands.back().direction, direction_of(use.access));
    } else {
      operands.push_back({&use, direction_of(use.access)});
    }
  }
  return operands;
}

}  // namespace graphlint::analyzers
