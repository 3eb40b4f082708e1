// The values probe's kernels.
#pragma once

#include <cuda.h>

#include "recorder/probes/commands.h"

namespace graphlint::recorder::values {

// scan.cu has their parameters.
struct Kernels {
  CUfunction scan = nullptr, scan_site = nullptr, upload = nullptr, open = nullptr, close = nullptr;
  CUresult result = CUDA_SUCCESS;
};

Kernels kernels_of_current_context();

}  // namespace graphlint::recorder::values
