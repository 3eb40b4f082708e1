// graphlint reads and writes UTF-8. Text from a trace, a dump or a source file may still hold any bytes.
#pragma once

#include <string>
#include <string_view>

namespace graphlint::text {

struct Character {
  char32_t code = 0;
  std::string_view bytes;
};

constexpr Character kReplacementCharacter{0xfffd, "\xef\xbf\xbd"};

// Removes the first character from text that is not empty. A byte that begins none gives kReplacementCharacter.
Character take_character(std::string_view& text);

void append_character(std::string& text, char32_t code);

// By its byte-order mark, or else by the zero halves of its first two letters. Only for saying why a file is refused.
bool is_utf16(std::string_view bytes);

std::string_view without_byte_order_marks(std::string_view text);

// From CRLF and from CR alone.
std::string with_unix_line_breaks(std::string_view text);

}  // namespace graphlint::text
