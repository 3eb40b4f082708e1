// Comments such as `// graphlint: ignore[missing-edge, replay-race]`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace graphlint::report {

// The names in all such comments of one line, whether they are rules or not.
std::vector<std::string> ignored_rules_in(std::string_view line);

}  // namespace graphlint::report
