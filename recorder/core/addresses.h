// Addresses as numbers.
#pragma once

#include <cstdint>
#include <type_traits>

#include "trace/events/types.h"

namespace graphlint::recorder {

struct AddressRange {
  std::uintptr_t begin = 0, end = 0;
  [[nodiscard]] bool contains(std::uintptr_t address) const { return address >= begin && address < end; }
};

template <class T>
events::Address address_of(T pointer) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<events::Address>(pointer);
  } else {
    return pointer;
  }
}

template <class T>
T* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace graphlint::recorder
