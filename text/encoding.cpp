#include "text/encoding.h"

#include <boost/locale/utf.hpp>
#include <iterator>

namespace graphlint::text {

using Utf8 = boost::locale::utf::utf_traits<char>;

Character take_character(std::string_view& text) {
  const char* end = text.data();
  const char32_t code = Utf8::decode(end, text.data() + text.size());
  const bool is_valid = boost::locale::utf::is_valid_codepoint(code);
  const std::string_view bytes = is_valid ? std::string_view(text.data(), end) : text.substr(0, 1);
  text.remove_prefix(bytes.size());
  return is_valid ? Character{code, bytes} : kReplacementCharacter;
}

void append_character(std::string& text, char32_t code) { Utf8::encode(code, std::back_inserter(text)); }

bool is_utf16(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return true;
  const auto is_zero = [bytes](std::size_t at) { return bytes[at] == '\0'; };
  return bytes.size() >= 4 && is_zero(0) != is_zero(1) && is_zero(0) == is_zero(2) && is_zero(1) == is_zero(3);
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

}  // namespace graphlint::text
