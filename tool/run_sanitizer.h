// NVIDIA's Sanitizer API, which the footprints probe needs and which may not be handed on with graphlint.
#pragma once

#include "trace/files.h"

namespace graphlint::tool {

// The user's own copy. Refuses the run if there is none, or if another tool will hold the interface.
trace::Path find_sanitizer_library(const trace::Path& program);

}  // namespace graphlint::tool
