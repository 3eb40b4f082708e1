// What stays the same about a finding when lines move or addresses change. Committed baselines and code scanning hold
// both of these, so the way that they are made must never change.
#pragma once

#include <string>
#include <vector>

#include "analyzers/finding.h"
#include "report/sources.h"

namespace graphlint::report {

// The rule, the function of the line to fix, where the buffer and the graph were made, and the kernels.
struct Identity {
  std::string rule;
  std::vector<std::string> parts;  // as a reviewer would read them

  [[nodiscard]] std::string digest() const;  // 16 hexadecimal digits
};

// Two findings can share one, as when a function makes the same mistake twice.
Identity identity_of(const analyzers::Finding& finding, const Sources& sources);

// What version 1 of the baseline goes by. It is too coarse to tell all bugs apart.
struct Fingerprint {
  std::string rule;
  std::string file, function;        // of the finding's anchor, if it has one
  std::vector<std::string> kernels;  // sorted

  [[nodiscard]] std::string digest() const;  // 16 hexadecimal digits
};

Fingerprint fingerprint_of(const analyzers::Finding& finding, const Sources& sources);

}  // namespace graphlint::report
