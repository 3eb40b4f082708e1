// The nested ranges in which a program says what a thread is doing.
#pragma once

#include <string_view>

#include "trace/events/types.h"

namespace graphlint::recorder {

void push_range(std::string_view name);
void pop_range();
std::size_t range_depth();

// This thread's open ranges, outermost first, joined by '/'.
events::NameId open_ranges();

}  // namespace graphlint::recorder
