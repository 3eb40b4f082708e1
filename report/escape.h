// Makes text from a trace, a dump or a source file safe to show. Any of them may hold any bytes.
#pragma once

#include <string>
#include <string_view>

namespace graphlint::report {

// Each byte that is not part of a well-formed character becomes U+FFFD.
std::string valid_utf8(std::string_view text);

// One line of valid UTF-8. Control characters, line breaks and bidirectional overrides are spelled out, as \u001b.
std::string terminal_safe(std::string_view text);

// terminal_safe, and fit for XML or HTML content and quoted attributes.
std::string markup_safe(std::string_view text);

}  // namespace graphlint::report
