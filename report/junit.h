// JUnit XML, which most CI services show as test results.
#pragma once

#include <string>

#include "report/report.h"

namespace graphlint::report {

// One test for the recording as a whole, and one for each finding. Some test fails exactly when the gate does.
std::string to_junit(const Report& report);

}  // namespace graphlint::report
