// Spells a kernel's declarations, so that a test can compare them all at once.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "trace/events/types.h"

namespace graphlint::test {

// As in "table:r[] out:w count:-", where [] is indexed, - unused and ? unknown.
inline std::string spelled(const std::vector<events::Declaration>& declarations) {
  constexpr std::array kDirections{"?", "-", "r", "w", "rw"};
  std::string text;
  for (const events::Declaration& one : declarations) {
    if (!text.empty()) text += ' ';
    text += one.name + ":" + kDirections.at(static_cast<std::size_t>(one.direction)) + (one.is_indexed ? "[]" : "");
  }
  return text;
}

}  // namespace graphlint::test
