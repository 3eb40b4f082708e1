// Calls and hooks of C++ functions that return an object whose class is not known. The caller provides its place:
// x86-64 passes that before the arguments and Arm in a register of its own, so only the compiler may spell it out.
#pragma once

#include <new>

namespace graphlint::recorder {

// The return type of such a function. Since it cannot be copied, it is always made in its final place.
class AnyResult {
 public:
  // `make` is given the place.
  template <class Make>
  explicit AnyResult(Make make) {
    make(of_unknown_size(this));
    of_unknown_size(this);
  }
  AnyResult(const AnyResult&) = delete;
  AnyResult& operator=(const AnyResult&) = delete;

  template <class... Parameters, class... Arguments>
  static void call_into(void* place, AnyResult (*function)(Parameters...), Arguments... arguments) {
    of_unknown_size(new (of_unknown_size(place)) AnyResult(function(arguments...)));
  }

 private:
  // Keeps the optimiser from assuming anything about what lies there.
  static void* of_unknown_size(void* place) {
    asm volatile("" : "+r"(place) : : "memory");
    return place;
  }

  [[maybe_unused]] char first_byte_;  // an empty class needs no place
};

}  // namespace graphlint::recorder
