// What stays the same about a finding when lines move, addresses change or the garbage collector frees elsewhere.
#pragma once

#include <string>
#include <vector>

#include "analyzers/finding.h"
#include "report/sources.h"

namespace graphlint::report {

struct Identity {
  std::string rule;
  std::string file, function;        // of the finding's anchor, if it has one
  std::vector<std::string> kernels;  // sorted

  // 16 hexadecimal digits. Committed baselines hold them, so the way they are made must never change.
  [[nodiscard]] std::string fingerprint() const;
};

// Two findings can share one, as when a function makes the same mistake twice.
Identity identity_of(const analyzers::Finding& finding, const Sources& sources);

}  // namespace graphlint::report
