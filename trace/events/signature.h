// The parameters of a demangled C++ function, which both the recorder and the checker read.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace graphlint::events {

// The types in the last pair of parentheses.
inline std::vector<std::string_view> parameter_types(std::string_view signature) {
  std::vector<std::string_view> types;
  if (!signature.ends_with(')')) return types;
  int depth = 0;
  std::size_t end = signature.size() - 1;
  for (std::size_t at = end; at-- > 0 && depth >= 0;) {
    const char next = signature[at];
    if (next == ')' || next == '>' || next == '}') ++depth;
    if (next == '(' || next == '<' || next == '{') --depth;
    if (depth > 0 || (depth == 0 && next != ',')) continue;
    const std::size_t begin = std::min(end, at + (next == ',' ? 2 : 1));
    if (begin != end) types.push_back(signature.substr(begin, end - begin));
    end = at;
  }
  std::ranges::reverse(types);
  return types;
}

}  // namespace graphlint::events
