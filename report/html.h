// The report as one self-contained page.
#pragma once

#include <string>

#include "report/report.h"

namespace graphlint::report {

std::string to_html(const Report& report);

}  // namespace graphlint::report
