// Numbers in the environment.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>

namespace graphlint::recorder {

inline bool is_number(const char* text) { return *text != '\0' && text[std::strspn(text, "0123456789")] == '\0'; }

// Nothing if it is not set, or is no number, which it says.
inline std::optional<std::uint64_t> bytes_in_variable(const char* name) {
  const char* text = getenv(name);
  if (text == nullptr) return std::nullopt;
  if (is_number(text)) return std::strtoull(text, nullptr, 10);
  dprintf(STDERR_FILENO, "graphlint: %s is not a number of bytes, so it is ignored\n", name);
  return std::nullopt;
}

}  // namespace graphlint::recorder
