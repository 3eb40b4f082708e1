// Tests of a text against short lists.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace graphlint::model {

using Words = std::initializer_list<std::string_view>;

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

inline bool contains_any(std::string_view text, Words parts) {
  return std::ranges::any_of(parts, [text](std::string_view part) { return contains(text, part); });
}

inline bool starts_with_any(std::string_view text, Words prefixes) {
  return std::ranges::any_of(prefixes, [text](std::string_view prefix) { return text.starts_with(prefix); });
}

inline bool is_any(std::string_view text, Words words) { return std::ranges::find(words, text) != words.end(); }

}  // namespace graphlint::model
