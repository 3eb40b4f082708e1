// Graphs, gathered by the line that made them.
#pragma once

#include <string>
#include <vector>

#include "analyzers/analysis.h"

namespace graphlint::report {

struct GraphSite {
  // The mean for a launch, at one line.
  struct Cost {
    model::Call call;
    double amount = 0;
  };

  std::vector<const analyzers::GraphRecord*> graphs;
  std::uint64_t launches = 0, fewest_nodes = UINT64_MAX, most_nodes = 0;
  std::uint64_t pools = 0, reserved_bytes = 0, most_outside_bytes = 0;
  std::string difference;
  std::vector<Cost> copied_bytes, eager_launches, waits;  // the largest first
};

// In the order of their first graphs. Each graph of a dump is a site of its own.
std::vector<GraphSite> sites_of(const analyzers::Analysis& analysis);

}  // namespace graphlint::report
