// The processes that a folder of raw logs marks as not recorded.
#pragma once

#include <vector>

#include "trace/events/events.h"
#include "trace/files.h"

namespace graphlint::trace {

// One for each program and reason, in that order.
std::vector<events::LostProcess> lost_processes_in(const Path& directory);

}  // namespace graphlint::trace
