// Logs what was read, within the budgets: fingerprints first, and for ever after only where there was a NaN.
#pragma once

#include "recorder/probes/values/scans.h"

namespace graphlint::recorder::values {

// For one thread at a time. It takes the recorder's lock only to append.
void log_values(std::uint64_t request, const Scans& scans, const probes::Words& slots, bool wants_fingerprints);

}  // namespace graphlint::recorder::values
