// The findings that a project already knows about, so that only new ones fail its gate.
#pragma once

#include <vector>

#include "report/report.h"

namespace graphlint::report {

using Baseline = std::vector<BaselineEntry>;

// The entries to keep, and one for each open fault that they do not accept, in an order that does not depend on the
// run. Faults that others explain are among them, since those will explain nothing once they are accepted.
Baseline baseline_of(const Report& report, const Baseline& kept = {});

// Each entry accepts one fault, of its level or lower; one of version 1 accepts all of its rule at one line. The
// entries left over no longer fire, unless the run may not have reached them.
void apply_baseline(const Baseline& baseline, Report& report);

}  // namespace graphlint::report
