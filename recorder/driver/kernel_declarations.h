// What a compiler says about the arguments of a module's kernels.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "trace/events/types.h"

namespace graphlint::recorder {

// By the kernel's name, as the driver gives it.
using KernelDeclarations = std::map<std::string, std::vector<events::Declaration>>;

// Whether a type, as C++ or MLIR spells it, is an integer that could hold an address.
inline bool is_wide_integer(std::string_view type) {
  constexpr auto kLastWords = std::to_array<std::string_view>(
      {"i64", "long", "size_t", "ssize_t", "ptrdiff_t", "int64_t", "uint64_t", "intptr_t", "uintptr_t"});
  for (const std::string_view ending : {" const", " unsigned", " int"}) {
    if (type.ends_with(ending)) type.remove_suffix(ending.size());
  }
  return std::ranges::find(kLastWords, type.substr(type.find_last_of(" :") + 1)) != kLastWords.end();
}

}  // namespace graphlint::recorder
