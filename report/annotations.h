// GitHub Actions' workflow commands, which put findings beside their lines in a pull request.
#pragma once

#include <string>

#include "report/report.h"

namespace graphlint::report {

std::string to_github_annotations(const Report& report);

}  // namespace graphlint::report
