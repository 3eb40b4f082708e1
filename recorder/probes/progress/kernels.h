// The markers' kernels.
#pragma once

#include <cuda.h>

namespace graphlint::recorder::progress {

struct Kernels {
  CUfunction count = nullptr;  // (launches)
  CUfunction step = nullptr;   // (ended, began)
  CUfunction enter = nullptr;  // (began, turn, timeouts)
  CUfunction leave = nullptr;  // (ended, turn)
  CUresult result = CUDA_SUCCESS;
};

// Loaded once for each context.
Kernels kernels_of_current_context();

}  // namespace graphlint::recorder::progress
