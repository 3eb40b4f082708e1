// Finds, for each action of a run with graphs, the action of the reference that does the same.
#pragma once

#include <vector>

#include "analyzers/compare/value_distance.h"

namespace graphlint::analyzers {

// Each item's counterpart, or RunLog::kNone.
struct RunAlignment {
  std::vector<RunLog::Index> of_run, of_reference;

  // For each launch, the reference's items from its first counterpart to its last. Empty if it has none.
  struct Stretch {
    RunLog::Index begin = 0, end = 0;
    bool is_trial = false;  // so it has none on purpose: the next launches have the inputs of that step
    bool is_part = false;   // likewise: it is one of several that share the step's work
    [[nodiscard]] bool is_empty() const { return begin == end; }

    // So it can be judged only by what other work reads from it.
    [[nodiscard]] bool is_lone() const { return is_empty() && !is_trial; }
  };
  std::vector<Stretch> of_launches;
};

// Launches are placed first, by their operators and by the inputs that come from outside them. Eager work is then
// matched in what lies between.
RunAlignment align_runs(RunPair pair);

}  // namespace graphlint::analyzers
