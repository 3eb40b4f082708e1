// Notices an optimiser that would refuse to be captured. Its eager work may be just the same as a capturable one's.
#pragma once

namespace graphlint::recorder::torch {

// When an operator begins inside the step.
void check_running_optimiser();

// When a step begins.
void forget_checked_optimisers();

}  // namespace graphlint::recorder::torch
