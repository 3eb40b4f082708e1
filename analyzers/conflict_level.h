// How sure a conflict between two accesses is, from what is known of their extents and directions.
#pragma once

#include <algorithm>

#include "analyzers/finding.h"

namespace graphlint::analyzers {

enum class Parallelism {
  kWithinGraph,  // parallel kernels often share an array on purpose
  kAcrossLaunches,
};

inline Level level_of_conflict(const model::Touch& one, const model::Touch& other, Parallelism parallelism) {
  if (one.is_doubtful() || other.is_doubtful()) return Level::kNote;
  if (one.is_exact() || other.is_exact()) return one.is_exact() && other.is_exact() ? Level::kError : Level::kWarning;
  const auto is_only_possible_writer = [](const model::Touch& touch) {
    return touch.access == model::Access::kMayWrite || touch.access == model::Access::kUnknown;
  };
  const bool is_unsure =
      parallelism == Parallelism::kWithinGraph || (is_only_possible_writer(one) && is_only_possible_writer(other));
  return is_unsure ? Level::kNote : Level::kWarning;
}

// Two allocations at one address are never shared on purpose. But a word in a struct may still be padding.
inline Level level_of_reuse(const model::Touch& one, const model::Touch& other, Parallelism parallelism) {
  const bool is_sure = std::min(one.certainty, other.certainty) >= model::Certainty::kArgument;
  return std::max(level_of_conflict(one, other, parallelism), is_sure ? Level::kWarning : Level::kNote);
}

}  // namespace graphlint::analyzers
