// How a node's call differs from its counterpart's in the reference, apart from the values in its tensors.
#pragma once

#include <optional>

#include "analyzers/compare/value_distance.h"

namespace graphlint::analyzers {

struct Frozen {
  enum class Kind : std::uint8_t { kScalar, kGrid, kShape, kOffset };
  Kind kind{};
  Scalar scalar{};                                                       // the node's
  RunLog::Index value = RunLog::kNone, reference_value = RunLog::kNone;  // for a shape or an offset
  double ratio = 1;           // of the reference's number to the node's, if both are real
  bool can_be_bound = false;  // an integer that is larger than the reference's, as an upper bound is
};

// The most telling one. What comes with padded tensors does not count.
std::optional<Frozen> find_frozen(RunPair pair, RunLog::Index item, RunLog::Index reference_item,
                                  const ValuePairs& values);

// The two lie at different places in what is evidently the same buffer.
bool has_frozen_offset(RunPair pair, RunLog::Index value, RunLog::Index reference_value);

bool is_padded(RunPair pair, const ValuePairs& values);

// The output differs by the very factor that the number does, or by its inverse. That shows through much noise.
bool is_scaled_by(const Frozen& frozen, RunPair pair, RunLog::Index output, RunLog::Index reference_output);

}  // namespace graphlint::analyzers
