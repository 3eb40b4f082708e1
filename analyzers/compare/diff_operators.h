// Compares the operators that two nodes are part of.
#pragma once

#include <string>
#include <vector>

#include "analyzers/compare/diff_nodes.h"

namespace graphlint::analyzers {

// The operator, or else the numbers that it was given. None unless both are known to be part of one.
std::vector<Change> operator_changes(const model::Action& before, const model::Action& after);

// Equal for calls that have no changes between them.
std::string operator_key(const model::Action& action);

}  // namespace graphlint::analyzers
