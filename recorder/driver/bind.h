// Hands out function pointers that lead through the recorder.
#pragma once

#include <span>

#include "recorder/cpu/binding.h"

#define GRAPHLINT_EXPORT extern "C" __attribute__((visibility("default")))

namespace graphlint::recorder {

// A function pointer that calls `real` through the row's hook. One function can have several real forms, such as
// the driver's and another tool's wrapper, so each gets its own. Returns `real` if no stub is left.
void* bind(const Binding& row, void* real);

// Like bind, for a function that is only watched. `name` is copied.
void* bind_observer(const char* name, Observer observer, void* real);

std::span<Binding> dynamic_bindings();

}  // namespace graphlint::recorder
