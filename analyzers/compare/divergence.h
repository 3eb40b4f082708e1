// Follows the differences between two aligned runs, up to the first that matters.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "analyzers/compare/frozen_arguments.h"
#include "analyzers/compare/run_alignment.h"

namespace graphlint::analyzers {

// Why a difference is no fault.
enum class Excuse : std::uint8_t { kNone, kOtherInput, kRandom, kRounding, kUntyped, kCount };

// Where a difference begins. Indices are the run's, unless they say otherwise.
struct Divergence {
  RunLog::Index item = 0;
  RunLog::Index input = RunLog::kNone, reference_input = RunLog::kNone;  // that differs for no known reason, if any
  RunLog::Index output = RunLog::kNone;
  Distance input_distance{}, output_distance{};
  std::optional<Frozen> frozen{};
  RunLog::Index source = RunLog::kNone;        // the item that made that input, behind any copies of the run's own
  bool comes_from_host = false;                // so the two runs may also have been given other inputs from here on
  bool is_indirect = false;                    // `source` is in a lone launch, and eager work has passed its result on
  RunLog::Index other_buffer = RunLog::kNone;  // an output that has the reference's value of that input

  RunLog::Index noticed_in = RunLog::kNone;  // the value in which it comes to matter
  bool has_unknown_input = false;
  bool seems_harmless = false;  // all the numbers that the host read afterwards agree
};

struct RunComparison {
  std::optional<Divergence> divergence;

  // Of nodes, counted at each launch.
  std::uint64_t launches = 0, compared = 0, differing = 0;
  std::array<std::uint64_t, static_cast<std::size_t>(Excuse::kCount)> excused{};
  RunLog::Index first_other_input = RunLog::kNone;  // a node's value
  RunLog::Index first_differing = RunLog::kNone;    // likewise
  RunLog::Index parted_at = RunLog::kNone;          // an item after which the two programs may go different ways
  bool ends_there = false;
  RunLog::Index lone_judged = 0;  // one more than the last lone launch from which something was read that agrees

  std::vector<float> errors;  // of each item's outputs, as far as the comparison got
};

RunComparison compare_runs(RunPair pair, const RunAlignment& alignment);

}  // namespace graphlint::analyzers
