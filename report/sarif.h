// SARIF 2.1.0, with what GitHub code scanning requires of it.
#pragma once

#include <string>

#include "report/report.h"

namespace graphlint::report {

// Accepted findings are left out, because code scanning would raise alerts for them.
std::string to_sarif(const Report& report);

}  // namespace graphlint::report
