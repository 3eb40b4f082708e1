// Messages for a mistyped command, option, key or rule.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graphlint::report {

// Nothing if no choice is close.
std::optional<std::string_view> nearest_word(std::string_view word, const std::vector<std::string_view>& choices);

// "unknown key 'reson'; did you mean 'reason'?". When nothing is close, it lists the choices.
std::string unknown_word(std::string_view kind, std::string_view word, const std::vector<std::string_view>& choices);

std::string unknown_rule(std::string_view id);

}  // namespace graphlint::report
