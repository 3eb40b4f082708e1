// A run that leaves no trace keeps the previous one, which must not then pass for that run's. So a run first puts a
// hidden mark beside the trace that is there, and takes it away once it has replaced that trace.
#pragma once

#include "trace/files.h"

namespace graphlint::tool {

// Does nothing if there is no such trace, and only warns if the mark cannot be written.
void mark_outdated(const trace::Path& trace);

void remove_outdated_mark(const trace::Path& trace);

// False once another file has taken the marked trace's place.
bool is_outdated(const trace::Path& trace);

trace::Path outdated_mark_of(const trace::Path& trace);

}  // namespace graphlint::tool
