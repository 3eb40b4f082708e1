// Functions that a library does not export, from its file's symbol table.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace graphlint::recorder {

// The mangled name of each function, or nothing for one that is in another library than the first, or was stripped.
std::vector<std::string> names_of_functions(std::span<void* const> functions);

}  // namespace graphlint::recorder
