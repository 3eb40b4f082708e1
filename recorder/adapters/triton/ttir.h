// Reads from Triton's intermediate text what a kernel does with its arguments.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/events/types.h"

namespace graphlint::recorder::triton {

struct Kernel {
  std::string name;
  std::vector<events::Declaration> declarations;  // without names before Triton 3.5
};

// Nothing unless the text holds one whole kernel.
std::optional<Kernel> read_ttir(std::string_view ttir);

}  // namespace graphlint::recorder::triton
