#include "report/escape.h"

#include <fmt/core.h>

#include <array>

#include "text/encoding.h"
#include "text/printable.h"

namespace graphlint::report {
namespace {

// Unicode's spaces, which GitHub's runner skips before it looks for "::".
bool is_space(char32_t code) {
  return (code >= 0x2000 && code <= 0x200a) ||
         std::u32string_view(U" \u00a0\u1680\u202f\u205f\u3000").find(code) != std::u32string_view::npos;
}

std::string without_commands(std::string_view line, std::string_view colon, std::string_view bracket) {
  std::string safe = text::without_runner_commands(line, bracket);
  const std::size_t colons = safe.find("::");
  if (colons == std::string::npos) return safe;
  for (std::string_view before = std::string_view(safe).substr(0, colons); !before.empty();) {
    if (!is_space(text::take_character(before).code)) return safe;
  }
  return safe.replace(colons, 1, colon);
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) valid += text::take_character(text).bytes;
  return valid;
}

std::string terminal_safe(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const text::Character character = text::take_character(text);
    if (text::is_unprintable(character.code)) {
      safe += fmt::format("\\u{:04x}", static_cast<unsigned>(character.code));
    } else {
      safe += character.bytes;
    }
  }
  return safe;
}

std::string log_safe(std::string_view line) { return without_commands(line, "\\u003a", "\\u005b"); }

std::string markup_safe(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'";
  constexpr std::array<std::string_view, kSpecial.size()> kEntities{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  std::string safe;
  for (const char letter : terminal_safe(text)) {
    const std::size_t special = kSpecial.find(letter);
    safe += special == std::string_view::npos ? std::string_view(&letter, 1) : kEntities.at(special);
  }
  return without_commands(safe, "&#58;", "&#91;");
}

}  // namespace graphlint::report
