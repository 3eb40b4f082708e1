// Pairs of eager actions that are surely the same step of two runs.
#pragma once

#include "analyzers/compare/value_distance.h"

namespace graphlint::analyzers {

struct ItemRange {
  RunLog::Index begin = 0, end = 0;
};

// Items whose results are equal, bit for bit, and unlike any other's in either range: as many as keep their order.
std::vector<std::pair<RunLog::Index, RunLog::Index>> find_landmarks(RunPair pair, ItemRange in_run,
                                                                    ItemRange in_reference);

}  // namespace graphlint::analyzers
