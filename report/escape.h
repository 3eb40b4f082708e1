// Makes text from a trace, a dump or a source file safe to show. Any of them may hold any bytes.
#pragma once

#include <string>
#include <string_view>

namespace graphlint::report {

// Each byte that is not part of a well-formed character becomes U+FFFD.
std::string valid_utf8(std::string_view text);

// One line of valid UTF-8. Control characters, line breaks and bidirectional overrides are spelled out, as \u001b.
std::string terminal_safe(std::string_view text);

// A whole line that a CI runner cannot take for a command: a leading "::" and any "##[" are spelled out in part.
std::string log_safe(std::string_view line);

// terminal_safe, and fit for XML or HTML content and quoted attributes, and for a CI log.
std::string markup_safe(std::string_view text);

}  // namespace graphlint::report
