// The calls of the step that the user would like to capture.
#pragma once

#include <vector>

#include "model/calls.h"
#include "model/memory.h"
#include "model/observers.h"

namespace graphlint::model {

class Steps {
 public:
  Steps(const Calls& calls, Observers& observers, const Memory& memory)
      : calls_(calls), observers_(observers), memory_(memory) {}

  void on(const events::StepBegan& began);
  void on(const events::StepEnded& ended);
  void on(const events::StepOffered& offered) { observers_.notify(&Observer::on_step_offered, offered); }
  void on(const events::OptimiserUncapturable& optimiser) {
    observers_.notify(&Observer::on_uncapturable_optimiser, calls_.resolve(optimiser.call));
  }
  void on(const events::Released& /*released*/) {
    if (!open_.empty() && memory_.just_released())
      observers_.notify(&Observer::on_release_in_step, *memory_.just_released());
  }

  // Ends the calls that the process's end cut short.
  void finish();

  // The step that a call of the present event is part of, or null.
  [[nodiscard]] const Step* around(const Call& call) const;

 private:
  const Calls& calls_;
  Observers& observers_;
  const Memory& memory_;
  std::vector<Step> open_;
};

}  // namespace graphlint::model
