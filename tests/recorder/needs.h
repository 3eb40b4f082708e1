// With GRAPHLINT_TEST_NO_SKIPS set, a missing compiler or library is a failure.
#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

namespace graphlint::test {

inline void skip_without(const std::string& what) {
  REQUIRE_MESSAGE(std::getenv("GRAPHLINT_TEST_NO_SKIPS") == nullptr, "this needs ", what);
  MESSAGE("skipped: this needs ", what);
}

// The variable separates them by colons.
inline std::vector<std::string> paths_in(const char* variable, const char* fallback = "") {
  const char* listed = std::getenv(variable);
  std::istringstream text(listed != nullptr ? listed : fallback);
  std::vector<std::string> paths;
  for (std::string path; std::getline(text, path, ':');) paths.push_back(path);
  return paths;
}

}  // namespace graphlint::test
