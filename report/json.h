// The JSON report, which docs/report.schema.json describes.
#pragma once

#include <string>

#include "report/report.h"

namespace graphlint::report {

std::string to_json(const Report& report);

}  // namespace graphlint::report
