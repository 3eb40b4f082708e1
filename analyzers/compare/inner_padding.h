// Operands that are padded in another dimension than their first, so that their rows are not the reference's.
#pragma once

#include "analyzers/compare/value_distance.h"

namespace graphlint::analyzers {

// How many times the reference's items a value has.
double padding_of(RunPair pair, RunLog::Index value, RunLog::Index reference_value);

// Its shape shows that. Or it is flattened, and what wrote it shows that.
bool shows_inner_padding(RunPair pair, RunLog::Index value, RunLog::Index reference_value);

}  // namespace graphlint::analyzers
