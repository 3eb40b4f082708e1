// The model hands out its shared objects as const. Only its own parts include this file, to change what they made.
#pragma once

#include <memory>

namespace graphlint::model {

template <class T>
T& edit(const std::shared_ptr<const T>& object) {
  return const_cast<T&>(*object);
}

}  // namespace graphlint::model
