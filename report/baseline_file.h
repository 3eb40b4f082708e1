// A baseline as the JSON file that a project commits.
#pragma once

#include <string>

#include "report/baseline.h"

namespace graphlint::report {

std::string baseline_to_json(const Baseline& baseline);

// Throws for anything but a baseline that this version can read.
Baseline read_baseline(const trace::Path& path);

}  // namespace graphlint::report
