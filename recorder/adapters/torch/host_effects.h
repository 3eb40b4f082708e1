// Operators that run on the CPU during a capture, and change a tensor that is older than it.
#pragma once

#include "recorder/adapters/torch/records.h"

namespace graphlint::recorder::torch {

// For a built-in operator that no other has called.
void note_host_inputs(const Record& record);
void note_host_results(const Record& record);

// This thread has begun a capture.
void forget_host_temporaries();

}  // namespace graphlint::recorder::torch
