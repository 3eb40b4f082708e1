// graphlint's own JSON files: the report, which docs/report.schema.json describes, and the baseline.
#pragma once

#include <string>

#include "report/baseline.h"
#include "report/report.h"

namespace graphlint::report {

std::string to_json(const Report& report);

std::string baseline_to_json(const Baseline& baseline);

// Throws for anything but a baseline that this version can read.
Baseline read_baseline(const trace::Path& path);

}  // namespace graphlint::report
