// Text from a trace, a dump or a source file, which may hold any bytes. Pictures and reports treat it alike.
#pragma once

#include <string>
#include <string_view>

namespace graphlint::dot {

struct Character {
  char32_t code = 0;
  std::string_view bytes;
};

constexpr Character kReplacementCharacter{0xfffd, "\xef\xbf\xbd"};

// Removes the first character from UTF-8 that is not empty. A byte that begins none gives kReplacementCharacter.
Character take_character(std::string_view& text);

// Control characters, line breaks, those that reorder the text around them, and those that XML refuses.
bool is_unprintable(char32_t code);

// CI runners obey ##[command] and ##vso[command] anywhere in a line of a job's output. `bracket` replaces their "[",
// and is how the output's format spells that character in another way.
std::string without_runner_commands(std::string_view text, std::string_view bracket);

std::string_view without_byte_order_marks(std::string_view text);

// From CRLF and from CR alone.
std::string with_unix_line_breaks(std::string_view text);

}  // namespace graphlint::dot
