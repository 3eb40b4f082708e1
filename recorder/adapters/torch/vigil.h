// When operators are watched. That slows eager work on the host, so it is done only where a rule
// can need it: in captures, and for a while after the program has changed streams, which a race takes.
#pragma once

#include "recorder/adapters/torch/records.h"

namespace graphlint::recorder::torch {

// Subscribes at the first capture of a process that has PyTorch.
void watch_capture(RecordCallbacks callbacks);

// The same, and it never rests.
void watch_for_good(RecordCallbacks callbacks);

// Counts the stretches of watching. 0 between them.
unsigned current_vigil();

// For each operator that begins.
void spend_vigil();

}  // namespace graphlint::recorder::torch
