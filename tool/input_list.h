// Turns what the user named into the files to read.
#pragma once

#include <string>
#include <vector>

#include "report/sources.h"
#include "trace/files.h"

namespace graphlint::tool {

struct InputList {
  std::vector<trace::Path> inputs;    // sorted, so that their order on the command line changes nothing
  std::vector<std::string> skipped;   // what in the folders may have been meant as input, and why it is none
  std::vector<std::string> outdated;  // a sentence for each trace that a later run did not replace
};

// With no paths it takes kDefaultTrace. `sources` gives the names that reports use.
InputList list_inputs(std::vector<trace::Path> paths, const report::Sources& sources);

// For commands that have no report to say it in.
void warn_about(const InputList& list);

}  // namespace graphlint::tool
