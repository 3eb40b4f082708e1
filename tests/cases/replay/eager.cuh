// For a reference, the scorer runs a case with CASE_EAGER=1.
#pragma once
#include <cstdlib>
#include <cstring>

inline bool wants_eager() {
  const char* mode = std::getenv("CASE_EAGER");
  return mode && std::strcmp(mode, "1") == 0;
}
