// What differs between two calls of the step, and so would be frozen by a capture of either.
#pragma once

#include <vector>

#include "analyzers/steps/obstacle.h"
#include "analyzers/steps/step_log.h"

namespace graphlint::analyzers {

// Only where each difference begins, and not in the work that inherits it.
std::vector<Variation> find_variations(const StepLog& earlier, const StepLog& later);

}  // namespace graphlint::analyzers
