// The parts of private pools that a graph's replay writes: every block that its capture allocated and its nodes use.
#pragma once

#include <utility>
#include <vector>

#include "model/executable.h"

namespace graphlint::analyzers {

class PoolRanges {
 public:
  PoolRanges() = default;
  explicit PoolRanges(const model::Summary& summary);

  [[nodiscard]] bool empty() const { return ranges_.empty(); }
  [[nodiscard]] bool overlaps(model::Address begin, model::Address end) const;
  [[nodiscard]] bool overlaps(const PoolRanges& other) const;

  // Whether a block that the graph left behind as a result holds the address.
  [[nodiscard]] bool has_output_at(model::Address address) const;

 private:
  using Ranges = std::vector<std::pair<model::Address, model::Address>>;  // sorted and disjoint
  Ranges ranges_, outputs_;
};

}  // namespace graphlint::analyzers
