// Measures one launch or one eager kernel at a time.
#pragma once

#include <cuda.h>

#include <functional>

#include "trace/events/events.h"

namespace graphlint::recorder::footprints {

// So that the patches can tell which of the words that a kernel reads may be addresses.
void note_area(const events::Allocated& allocated);

// Loading code can wait for running kernels, so this is for when none are.
void prepare_gauge();

enum class Outcome : std::uint8_t { kRefused, kLaunched, kNeverEnded };

// During a turn in which nothing is pending. It runs the call, waits for its work, and logs what that touched.
// `exec` is null for an eager kernel.
Outcome measure(CUgraphExec exec, CUstream stream, const std::function<bool()>& run);

}  // namespace graphlint::recorder::footprints
