// What differs between two calls of the step, and so would be frozen by a capture of either.
#pragma once

#include <optional>
#include <vector>

#include "analyzers/steps/obstacle.h"
#include "analyzers/steps/step_log.h"

namespace graphlint::analyzers {

struct Variation {
  Obstacle obstacle;
  std::size_t place = 0;  // the same for this action in every call
  double change = 0;      // of the number, offset or size

  // These hold unless it changes like a counter.
  std::optional<model::Call> read_back{};  // that it follows from
  bool may_be_padding = false;
};

// Only where each difference begins, and not in the work that inherits it.
std::vector<Variation> find_variations(const StepLog& earlier, const StepLog& later);

}  // namespace graphlint::analyzers
