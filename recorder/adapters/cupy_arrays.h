// The arrays that CuPy passes to its kernels by value.
#pragma once

#include "trace/events/types.h"

namespace graphlint::recorder::cupy {

// Announces each as a tensor.
void announce_arrays(const events::Operation& operation);

}  // namespace graphlint::recorder::cupy
