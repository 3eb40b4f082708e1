// Ordinary host memory that nodes refer to. Only its frees are logged, so that all others stay fast.
#pragma once

#include "trace/events/types.h"

namespace graphlint::recorder {

// Logs and starts to watch the heap and stack addresses in a node that is about to be logged.
void watch_host_memory_of(const events::Operation& operation);

// Before a launch: logs which watched stack frames have returned, or have been entered again.
void check_watched_host_memory();

// For a forked child.
void forget_host_memory();

}  // namespace graphlint::recorder
