// The table of driver entry points, and the choice of which lookups get a hook.
#pragma once

#include <span>

#include "recorder/driver/bind.h"

namespace graphlint::recorder {

std::span<Binding> entry_points();

// For a forked child, whose log has not defined them.
void forget_call_names();

// For dlsym, by exported symbol. Everything else is handed out unwrapped, since the irrelevant calls are the hottest.
bool is_wrapped_symbol(const char* symbol);
void* wrap_exported_symbol(const char* symbol, void* real);

}  // namespace graphlint::recorder
