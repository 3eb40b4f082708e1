// A binding joins one function that the program calls to the recorder's code for it and to the real function.
#pragma once

#include <atomic>
#include <cstdint>

#include "trace/events/types.h"

namespace graphlint::recorder {

struct Binding;

// Sees a call's integer arguments, and returns the function that the call then jumps to with its stack untouched.
using Observer = void* (*)(Binding& binding, const std::uintptr_t* arguments, const void* caller);

// Other libraries' constructors call CUDA before the recorder's have run, so bindings must be constants. A function
// pointer cannot be cast in one, but a pointer to it can.
template <auto kFunction>
inline constexpr auto kHook = kFunction;

// The stubs in processor.h rely on this size and on the first two members' places.
struct alignas(64) Binding {
  const void* hook = nullptr;  // a kHook, whose function takes the real function's arguments
  Observer observer = nullptr;
  const char* name = nullptr;    // as given to cuGetProcAddress
  const char* symbol = nullptr;  // as exported
  int version = 0;
  bool per_thread_stream = false;
  std::atomic<void*> real = nullptr;
  std::atomic<events::NameId> name_id = events::NameId::kNone;
};

}  // namespace graphlint::recorder
