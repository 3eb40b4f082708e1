// The findings that a project already knows about, so that only new ones fail its gate.
#pragma once

#include <string>
#include <vector>

#include "report/report.h"

namespace graphlint::report {

using Baseline = std::vector<BaselineEntry>;

// One entry for each open finding, in an order that does not depend on the run.
Baseline baseline_of(const Report& report);

// Each entry accepts one finding, of its level or lower. The entries left over no longer fire.
void apply_baseline(const Baseline& baseline, Report& report);

}  // namespace graphlint::report
