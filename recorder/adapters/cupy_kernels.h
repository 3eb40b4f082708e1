// The kernels that CuPy compiles.
#pragma once

#include "recorder/driver/kernel_declarations.h"

namespace graphlint::recorder::cupy {

// For the module that this thread has just loaded. Empty if CuPy did not compile it.
KernelDeclarations declare_loaded_kernels();

}  // namespace graphlint::recorder::cupy
