#include "dot/foreign_text.h"

#include <array>
#include <bit>

namespace graphlint::dot {

Character take_character(std::string_view& text) {
  constexpr std::array<char32_t, 5> kLowestOfLength{0, 0, 0x80, 0x800, 0x10000};
  const std::string_view rest = text;
  const auto lead = static_cast<unsigned char>(rest.front());
  text.remove_prefix(1);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return {lead, rest.substr(0, 1)};
  if (length == 1 || length > 4 || length > rest.size()) return kReplacementCharacter;
  char32_t code = lead & (0x7fU >> length);
  for (const char next : rest.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return kReplacementCharacter;
    code = code << 6 | (next & 0x3f);
  }
  if (code < kLowestOfLength.at(length) || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
    return kReplacementCharacter;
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

std::string without_runner_commands(std::string_view text, std::string_view bracket) {
  std::string safe;
  for (std::size_t at = text.find('['); at != std::string_view::npos; at = text.find('[')) {
    safe += text.substr(0, at);
    safe += safe.ends_with("##") || safe.ends_with("##vso") ? bracket : "[";
    text.remove_prefix(at + 1);
  }
  return safe += text;
}

std::string_view without_byte_order_marks(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  while (text.starts_with(kMark)) text.remove_prefix(kMark.size());
  return text;
}

std::string with_unix_line_breaks(std::string_view text) {
  std::string converted;
  converted.reserve(text.size());
  char previous = '\0';
  for (const char letter : text) {
    if (letter != '\n' || previous != '\r') converted += letter == '\r' ? '\n' : letter;
    previous = letter;
  }
  return converted;
}

}  // namespace graphlint::dot
