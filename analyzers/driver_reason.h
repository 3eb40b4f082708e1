// What the driver said about a failed graph call, and what can be read from the graph itself.
#pragma once

#include <string>

#include "analyzers/finding.h"
#include "model/failure.h"

namespace graphlint::analyzers {

Finding failure_finding(const model::Failure& failure, std::string message);

// Adds why the driver refused the call, as far as that is known.
void add_reasons(Finding& finding, const model::Failure& failure);

}  // namespace graphlint::analyzers
