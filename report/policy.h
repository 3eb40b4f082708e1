// What a project has decided about findings, in graphlint.toml and in ignore comments.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/report.h"

namespace graphlint::report {

// Every pattern that is not empty must match.
struct Suppression {
  std::string rule;
  std::string path{}, function{}, kernel{};
  std::string reason{};
  std::string caller{};  // any of the user's functions on the stack
  std::string origin{};  // "graphlint.toml:12"
};

struct Policy {
  std::map<std::string, std::optional<analyzers::Level>, std::less<>> levels{};  // by rule; empty turns it off
  std::vector<Suppression> suppressions{};
  std::uint64_t min_graphs = 0, min_launches = 0;
};

// Sets levels, accepts the suppressed findings and notes what matched nothing and which expectations were not met.
void apply_policy(const Policy& policy, Report& report);

}  // namespace graphlint::report
