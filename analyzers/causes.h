// Which finding explains which. Rules know nothing of each other: this is the one place that relates them.
#pragma once

#include <deque>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "analyzers/finding.h"
#include "analyzers/ties.h"

namespace graphlint::analyzers {

struct Cause {
  enum class Kind : std::uint8_t {
    kExplains,   // hides the effect only while it fails the gate itself
    kSameFault,  // the effect is another view of it, and goes with it whatever becomes of it
  };
  std::vector<std::string_view> causes;
  Kind kind{};
  std::vector<std::string_view> effects;
  Tie::To through{};  // what the two must have in common
};

std::span<const Cause> table_of_causes();

struct TiedFinding {
  Finding finding;
  std::set<Ties> sightings{};
};

// For one process: drops what is the same fault as another finding, and gives the rest their explanations.
std::vector<Finding> link_causes(std::deque<TiedFinding> findings);

// Once the policy has taken out the accepted findings, which explain nothing. A finding goes if the others explain
// all of its occurrences and fail wherever it would, so the verdict at `fail_on` stays the same.
void hide_explained(std::vector<Finding>& open, Level fail_on = Level::kWarning);

}  // namespace graphlint::analyzers
