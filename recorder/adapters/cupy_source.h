// Reads from the CUDA source that CuPy compiles what its kernels do with their arguments.
#pragma once

#include <string_view>

#include "recorder/driver/kernel_declarations.h"

namespace graphlint::recorder::cupy {

// The source is not preprocessed, so a kernel's declarations end at the first parameter that may hide a macro.
KernelDeclarations read_source(std::string_view source);

}  // namespace graphlint::recorder::cupy
