// Exceptions thrown while a thread captures, which is how most captures come to be abandoned.
#pragma once

#include <string_view>

namespace graphlint::recorder {

// Called when a capture begins.
void watch_exceptions();

void log_exception_thrown(std::string_view type);
void log_exception_reached();

}  // namespace graphlint::recorder
