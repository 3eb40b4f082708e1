// The exact uses of a node or a graph, in order of address, so that two such lists are compared in one sweep.
#pragma once

#include <vector>

#include "analyzers/unordered_uses.h"

namespace graphlint::analyzers {

class ExactUses {
 public:
  // With an allocation, only those of it.
  ExactUses(const model::Node& node, const model::Allocation* allocation);
  explicit ExactUses(const model::Graph& graph);

  // Each pair that overlaps with a writer in it, the first list's use first.
  friend void for_each_overlap(const ExactUses& ones, const ExactUses& others, const ReportUnordered& report);

 private:
  struct Entry {
    const model::Node* node;
    const model::Use* use;
  };
  void add(const model::Node& node, const model::Allocation* allocation);
  void sort();

  std::vector<Entry> entries_;
};

}  // namespace graphlint::analyzers
