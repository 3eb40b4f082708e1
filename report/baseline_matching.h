// Pairs each entry of a baseline with at most one of the things that it could accept.
#pragma once

#include <vector>

#include "report/baseline.h"

namespace graphlint::report {

// Findings that one entry accepts together.
struct Candidate {
  Baseline entries{};  // any of which would do; all are of one level
  std::vector<std::size_t> findings{};
};

struct Matching {
  std::vector<const Candidate*> accepted;
  Baseline unused;
};

// Entries go by their identities, or by their fingerprints if they have none.
Matching match(const Baseline& baseline, const std::vector<Candidate>& candidates);

}  // namespace graphlint::report
