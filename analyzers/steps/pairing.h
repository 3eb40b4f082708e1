// Pairs the actions of two calls of the step by their sites, and finds the branches that only one of them took.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "analyzers/steps/obstacle.h"
#include "analyzers/steps/step_log.h"

namespace graphlint::analyzers {

class StepPairing {
 public:
  StepPairing(const StepLog& earlier, const StepLog& later);

  [[nodiscard]] std::vector<Variation> branches() const;

  struct Partner {
    const StepAction* action = nullptr;  // in the earlier call if it is even, or else in the last that had its site
    bool is_even = false;                // both calls have its site equally often
    std::size_t place = 0;
  };
  // For each of the later call's actions in turn.
  Partner take_partner(const StepAction& action);

 private:
  struct Site {
    std::vector<const StepAction*> earlier, skipped;
    std::size_t count = 0, taken = 0;
  };

  [[nodiscard]] bool is_even(const StepAction& action) const;
  void find_branches(const StepLog& log, std::map<std::size_t, Variation>& by_position) const;
  [[nodiscard]] const StepAction* first_out_of_order() const;

  const StepLog &earlier_, &later_;
  std::unordered_map<std::size_t, Site> sites_;
};

}  // namespace graphlint::analyzers
