// The copies that bring a graph its inputs.
#pragma once

#include <vector>

#include "model/observer.h"

namespace graphlint::analyzers {

struct Refresh {
  model::Worker by;
  model::AllocationRef source, target;  // the source is null in ordinary host memory
  model::Address from = 0;
  std::uint64_t bytes = 0;
  std::uint64_t launches_missed = 0;  // that were of other graphs
};

class Refreshes {
 public:
  explicit Refreshes(std::uint64_t smallest) : smallest_(smallest) {}

  void on_work(const model::Action& action) {
    if (action.kind == model::NodeKind::kCopy || (action.operator_call && action.operator_call->op->is_copy))
      note_copy(action);
  }

  // The recent copies into what this launch reads, which no other launch has taken.
  std::vector<Refresh> take(const model::Launch& launch);

 private:
  void note_copy(const model::Action& copy);

  std::uint64_t smallest_;
  std::vector<Refresh> pending_;
};

}  // namespace graphlint::analyzers
