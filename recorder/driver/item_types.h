// The types of the elements that a kernel's pointers lead to, by the names that compilers give them.
#pragma once

#include <cstdint>
#include <string_view>

namespace graphlint::recorder {

struct ItemType {
  std::string_view name;  // as in a layout
  std::uint32_t bytes = 0;
};

constexpr ItemType kUntyped{"bytes", 1};

// From "__half const", "c10::BFloat16", "float4" or MLIR's "f8E5M2". Anything else is kUntyped.
ItemType item_type_of(std::string_view spelling);

}  // namespace graphlint::recorder
