// How far apart two operands are, by the fingerprints of the rows that both have.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "analyzers/compare/run_log.h"

namespace graphlint::analyzers {

struct RunPair {
  const RunLog& run;
  const RunLog& reference;
};

struct Distance {
  double error = 0;        // of the worst row, relative to its size; 1 for integers that differ, 0 only for equal bits
  double absolute = 0;     // of that row
  double median = 0;       // the error that half of the rows reach
  std::uint64_t rows = 0;  // a bit for each of the run's rows that comes near the worst
};

// kChanges leaves out the rows of an output that neither run changed, which hold whatever was there.
enum class Moment : std::uint8_t { kBefore, kAfter, kChanges };

// Then one's elements are the other's first ones, whichever has been padded.
bool differ_only_in_length(const model::Layout& one, const model::Layout& other);

bool have_rows_in_common(const RunLog::Form& one, const RunLog::Form& other);

// Nothing if they have none.
std::optional<Distance> distance_between(RunPair pair, RunLog::Index value, RunLog::Index reference_value,
                                         Moment moment = Moment::kChanges);

// By what factor the reference's result exceeds the run's; of an output that is updated, the change that it makes.
// Nothing unless one is plainly a multiple of the other. Noise averages out of this.
std::optional<double> factor_between(RunPair pair, RunLog::Index value, RunLog::Index reference_value);

// The error up to which two correct kernels may differ on equal inputs.
double rounding_of(const model::Layout& layout);

// Each value of the run's item that the reference's has too, with that one.
using ValuePairs = std::vector<std::pair<RunLog::Index, RunLog::Index>>;
void pair_values(RunPair pair, RunLog::Index item, RunLog::Index reference_item, ValuePairs& pairs);

}  // namespace graphlint::analyzers
