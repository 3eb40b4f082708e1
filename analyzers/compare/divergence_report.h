// Names a divergence by its cause, where the calls show one.
#pragma once

#include "analyzers/compare/divergence.h"
#include "analyzers/findings.h"

namespace graphlint::analyzers {

void report_divergence(RunPair pair, const RunAlignment& alignment, const RunComparison& comparison,
                       Findings& findings);

// "`self` (layers.0.up.weight, float32[4, 32])"
std::string describe_value(const RunLog& log, RunLog::Index value);

}  // namespace graphlint::analyzers
