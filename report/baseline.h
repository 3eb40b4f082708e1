// The findings that a project already knows about, so that only new ones fail its gate.
#pragma once

#include <string>
#include <vector>

#include "report/report.h"

namespace graphlint::report {

using Baseline = std::vector<BaselineEntry>;

// The entries to keep, and one for each open finding that they do not accept, in an order that does not depend on the
// run.
Baseline baseline_of(const Report& report, const Baseline& kept = {});

// Each entry accepts one finding, of its level or lower. The entries left over no longer fire, unless the run was
// incomplete.
void apply_baseline(const Baseline& baseline, Report& report);

}  // namespace graphlint::report
