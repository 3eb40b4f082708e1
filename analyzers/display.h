// The last step before findings are shown: those of one rule at one line become one. It decides nothing.
#pragma once

#include <vector>

#include "analyzers/finding.h"

namespace graphlint::analyzers {

// The first of the highest level speaks for each line, and names the others.
std::vector<Finding> merge_by_line(std::vector<Finding> findings);

// What is shown when no policy applies.
std::vector<Finding> shown_by_default(std::vector<Finding> findings);

}  // namespace graphlint::analyzers
