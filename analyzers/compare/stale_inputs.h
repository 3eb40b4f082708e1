// Why a node's input lacks the reference's values, as far as the two runs' last writers show.
#pragma once

#include "analyzers/compare/divergence.h"

namespace graphlint::analyzers {

// Each `index` is a node's value, and `other` the reference's that is paired with it.
class StaleInputs {
 public:
  using Index = RunLog::Index;

  StaleInputs(RunPair pair, const RunAlignment& alignment)
      : pair_(pair), run_(pair.run), reference_(pair.reference), alignment_(alignment) {}

  // The node is looking at an old upload, so the two runs need not have had other inputs.
  bool is_stale(Index index, Index other);

  // In this step, only one of the runs has the work that last wrote it.
  [[nodiscard]] bool has_other_writer(Index index, Index other) const;

  // Adds the frozen offset or the other buffer, if there is one.
  void explain(Divergence& found);

 private:
  static constexpr Index kNone = RunLog::kNone;

  [[nodiscard]] bool is_left_behind(Index index) const;
  [[nodiscard]] bool was_renewed(Index index, Index other) const;
  [[nodiscard]] Index find_other_buffer(Index index, Index other);
  [[nodiscard]] std::optional<Frozen> find_misplaced_write(Index reference_input) const;

  RunPair pair_;
  const RunLog &run_, &reference_;
  const RunAlignment& alignment_;
  unsigned searches_left_ = 256;
};

}  // namespace graphlint::analyzers
