#include "report/escape.h"

#include <fmt/core.h>

#include <array>

#include "dot/foreign_text.h"

namespace graphlint::report {

std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) valid += dot::take_character(text).bytes;
  return valid;
}

std::string terminal_safe(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const dot::Character character = dot::take_character(text);
    if (dot::is_unprintable(character.code)) {
      safe += fmt::format("\\u{:04x}", static_cast<unsigned>(character.code));
    } else {
      safe += character.bytes;
    }
  }
  return safe;
}

std::string markup_safe(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'";
  constexpr std::array<std::string_view, kSpecial.size()> kEntities{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  std::string safe;
  for (const char letter : terminal_safe(text)) {
    const std::size_t special = kSpecial.find(letter);
    safe += special == std::string_view::npos ? std::string_view(&letter, 1) : kEntities.at(special);
  }
  return safe;
}

}  // namespace graphlint::report
