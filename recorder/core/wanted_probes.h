// The probes that the user asked for.
#pragma once

#include <vector>

#include "trace/events/types.h"

namespace graphlint::recorder {

const std::vector<events::Probe>& wanted_probes();
bool is_wanted(events::Probe probe);

}  // namespace graphlint::recorder
