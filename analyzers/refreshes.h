// The copies that bring a graph its inputs.
#pragma once

#include <set>
#include <vector>

#include "model/observer.h"

namespace graphlint::analyzers {

struct Refresh {
  model::Worker by;
  model::AllocationRef source, target;  // the source is null in ordinary host memory
  model::Address from = 0, to = 0;
  std::uint64_t bytes = 0;
  std::uint64_t launches_missed = 0;  // that were of other graphs
  bool is_reset = false;              // the graph writes the target too, or other work has since
  bool restores = false;              // other work had written the target
};

class Refreshes {
 public:
  explicit Refreshes(std::uint64_t smallest) : smallest_(smallest) {}

  void on_work(const model::Action& action) {
    if (action.kind == model::NodeKind::kCopy) return note_copy(action);
    if (action.operator_call && action.operator_call->op->is_copy) note_operator(action);
  }

  // The recent copies into what this launch reads, which no other launch has taken.
  std::vector<Refresh> take(const model::Launch& launch);

 private:
  void note_copy(const model::Action& copy);
  void note_operator(const model::Action& work);
  void add(const model::Action& work, const model::Use& source, const model::Use& target);

  std::uint64_t smallest_;
  std::vector<Refresh> pending_;
  std::uint64_t latest_call_ = 0;
  std::set<std::size_t> noted_;  // of that call's targets
};

}  // namespace graphlint::analyzers
