// How sure a conflict between two accesses is, from what is known of their extents and directions.
#pragma once

#include <optional>
#include <string_view>

#include "analyzers/finding.h"

namespace graphlint::analyzers {

enum class Parallelism {
  kWithinGraph,  // parallel kernels often share an array on purpose
  kAcrossLaunches,
};

Level level_of_conflict(const model::Touch& one, const model::Touch& other, Parallelism parallelism);

// Two allocations at one address are never shared on purpose. But a word in a struct may still be padding.
Level level_of_reuse(const model::Touch& one, const model::Touch& other, Parallelism parallelism);

// What would make a conflict harmless; empty if nothing, or only what its rule knows of.
std::string_view doubt_about(const model::Touch& one, const model::Touch& other);

// For a finding that only a framework's or a compiler's knowledge makes as serious as it is.
std::optional<Level> level_from_words(const model::Worker& worker, const model::Touch& touch);

}  // namespace graphlint::analyzers
