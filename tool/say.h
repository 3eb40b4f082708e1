// graphlint's own messages, on standard error.
#pragma once

#include <cstdio>
#include <string_view>

#include "report/escape.h"

namespace graphlint::tool {

// Not fmt::print, which throws when the stream cannot be written.
inline void say(std::string_view message) {
  std::fprintf(stderr, "%s\n", report::log_safe("graphlint: " + report::terminal_safe(message)).c_str());
}

}  // namespace graphlint::tool
