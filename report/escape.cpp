#include "report/escape.h"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace graphlint::report {
namespace {

struct Character {
  char32_t code = 0;
  std::string_view bytes;
};

// Removes the first character from a text that is not empty.
Character take_character(std::string_view& text) {
  constexpr Character kReplacement{0xfffd, "\xef\xbf\xbd"};
  constexpr std::array<char32_t, 5> kLowestOfLength{0, 0, 0x80, 0x800, 0x10000};
  const std::string_view rest = text;
  const auto lead = static_cast<unsigned char>(rest.front());
  text.remove_prefix(1);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return {lead, rest.substr(0, 1)};
  if (length == 1 || length > 4 || length > rest.size()) return kReplacement;
  char32_t code = lead & (0x7fU >> length);
  for (const char next : rest.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return kReplacement;
    code = code << 6 | (next & 0x3f);
  }
  if (code < kLowestOfLength.at(length) || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return kReplacement;
  text.remove_prefix(length - 1);
  return {code, rest.substr(0, length)};
}

bool is_unprintable(char32_t code) {
  const bool is_control = code < 0x20 || (code >= 0x7f && code <= 0x9f);
  const bool changes_layout = code == 0x061c || code == 0x200e || code == 0x200f ||
                              (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool is_forbidden_in_xml = code == 0xfffe || code == 0xffff;
  return is_control || changes_layout || is_forbidden_in_xml;
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) valid += take_character(text).bytes;
  return valid;
}

std::string terminal_safe(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const Character character = take_character(text);
    if (is_unprintable(character.code)) {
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
