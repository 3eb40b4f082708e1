// Small ids for the driver's contexts.
#pragma once

#include <cuda.h>

#include "trace/events/types.h"

namespace graphlint::recorder {

// Notes the settings that the driver has just read, which the program may change later.
void note_driver_started();

// Makes the thread's next events carry its current context.
void refresh_current_context();

// kNone for a context that no recorded call was made in.
events::ContextId known_context(CUcontext context);

void log_context_destroyed(events::Call call, CUcontext context);

// A primary context goes with its last reference, which only the driver counts.
void log_contexts_destroyed_on(events::Call call, CUdevice device);

}  // namespace graphlint::recorder
