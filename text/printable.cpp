#include "text/printable.h"

namespace graphlint::text {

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

}  // namespace graphlint::text
