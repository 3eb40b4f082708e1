// The kinds of value that options take. Each setter refers to its variable, which must outlive it.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tool/command_line.h"

namespace graphlint::tool {

Setter set_text(std::string& text);
Setter add_text(std::vector<std::string>& texts);

// For --flag, and --flag=false and its like.
Setter set_flag(bool& flag);

// `kind` is what a message calls the word, such as "level".
Setter set_choice(std::string& choice, std::string_view kind, std::vector<std::string_view> choices);

// Any number of them, separated by commas or spaces.
Setter add_choices(std::set<std::string>& chosen, std::string_view kind, std::vector<std::string_view> choices);

Setter set_number(std::uint32_t& number, std::uint32_t lowest, std::uint32_t highest = UINT32_MAX);

// "5-20", "5-" or "5", from 1.
struct NumberRange {
  std::uint64_t first = 0, last = 0;
};
Setter set_range(NumberRange& range);

// "90", "10m" or "1h30m", rounded up.
Setter set_seconds(std::uint32_t& seconds);

// "4096", "500M" or "1.5GiB", in powers of 1024. -1 is the largest size.
Setter set_bytes(std::uint64_t& bytes);

}  // namespace graphlint::tool
