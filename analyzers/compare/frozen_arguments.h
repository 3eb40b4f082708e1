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

  bool can_be_bound = false;  // an integer that is larger than the reference's, as an upper bound is
};

// The same argument of another call. Null if that has none.
const Scalar* counterpart_in(const RunLog::Site& site, const Scalar& scalar);

// The most telling one. What comes with padded tensors does not count.
std::optional<Frozen> find_frozen(RunPair pair, RunLog::Index item, RunLog::Index reference_item,
                                  const ValuePairs& values);

// The two lie at different places in what is evidently the same buffer.
bool has_frozen_offset(RunPair pair, RunLog::Index value, RunLog::Index reference_value);

bool is_padded(RunPair pair, const ValuePairs& values);

// The number by whose very factor, or its inverse, the output differs. That shows through much noise.
std::optional<Frozen> find_scaling(RunPair pair, RunLog::Index output, RunLog::Index reference_output);

}  // namespace graphlint::analyzers
