// Triton's kernels, whether its own launcher or Inductor's loads them.
#pragma once

#include "recorder/driver/kernel_declarations.h"

namespace graphlint::recorder::triton {

// For the module that this thread has just loaded, from `path` unless that is null. Empty if it is not Triton's.
KernelDeclarations declare_loaded_kernels(const char* path);

}  // namespace graphlint::recorder::triton
