// What a compiler says about the arguments of a module's kernels.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "trace/events/types.h"

namespace graphlint::recorder {

// By the kernel's name, as the driver gives it.
using KernelDeclarations = std::map<std::string, std::vector<events::Declaration>>;

}  // namespace graphlint::recorder
