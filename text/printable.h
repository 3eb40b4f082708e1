// What no output may pass on as it is. Pictures and reports treat it alike.
#pragma once

#include <string>
#include <string_view>

namespace graphlint::text {

// Control characters, line breaks, those that reorder the text around them, and those that XML refuses.
bool is_unprintable(char32_t code);

// CI runners obey ##[command] and ##vso[command] anywhere in a line of a job's output. `bracket` replaces their "[",
// and is how the output's format spells that character in another way.
std::string without_runner_commands(std::string_view text, std::string_view bracket);

}  // namespace graphlint::text
