// Hands out function pointers that lead through the recorder.
#pragma once

#include <span>

#include "recorder/cpu/binding.h"
#include "recorder/cpu/processor.h"

#define GRAPHLINT_EXPORT extern "C" __attribute__((visibility("default")))

// Exports a function of libc's that is only watched. A file that uses this must be built without link-time
// optimisation.
#define GRAPHLINT_OBSERVED_EXPORT(function, watcher)                                           \
  extern "C" {                                                                                 \
  constinit Binding graphlint_##function##_binding{                                            \
      .hook = &kHook<graphlint_observe_and_jump>, .observer = (watcher), .symbol = #function}; \
  }                                                                                            \
  asm(GRAPHLINT_EXPORTED_STUB(#function, "graphlint_" #function "_binding"))

namespace graphlint::recorder {

// A function pointer that calls `real` through the row's hook. One function can have several real forms, such as
// the driver's and another tool's wrapper, so each gets its own. Returns `real` if no stub is left.
void* bind(const Binding& row, void* real);

// Like bind, for a function that is only watched. `name` is copied.
void* bind_observer(const char* name, Observer observer, void* real);

// Where such an export goes on to: the next preloaded library's hook, else glibc's function.
void* next_function(Binding& binding);

std::span<Binding> dynamic_bindings();

}  // namespace graphlint::recorder
