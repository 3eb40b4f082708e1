// The report that people read in a terminal or a CI log.
#pragma once

#include <string>

#include "report/report.h"

namespace graphlint::report {

struct TextStyle {
  bool colour = false;
  bool verbose = false;  // adds whole stacks, and the findings that were accepted
  bool quiet = false;    // leaves out the findings
};

std::string to_text(const Report& report, TextStyle style);

// One of its findings, without colour.
std::string to_text(const analyzers::Finding& finding, const Report& report);

}  // namespace graphlint::report
