// The values probe's kernels, and how they are launched.
#pragma once

#include <cuda.h>

#include <array>

#include "recorder/probes/commands.h"

namespace graphlint::recorder::values {

// scan.cu has their parameters.
struct Kernels {
  CUfunction scan = nullptr, scan_site = nullptr, upload = nullptr, open = nullptr, close = nullptr;
  CUresult result = CUDA_SUCCESS;
};

Kernels kernels_of_current_context();

template <class... Arguments>
bool launch(CUfunction kernel, unsigned blocks, unsigned threads, CUstream stream, Arguments... arguments) {
  std::array<void*, sizeof...(arguments)> pointers{&arguments...};
  return probes::commands().launch(kernel, blocks, 1, 1, threads, 1, 1, 0, stream, pointers.data(), nullptr) ==
         CUDA_SUCCESS;
}

}  // namespace graphlint::recorder::values
