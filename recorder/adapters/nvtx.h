// NVTX ranges, which name the graphs and nodes that are made inside them.
#pragma once

#include "trace/events/types.h"

namespace graphlint::recorder::nvtx {

// This thread's open ranges, outermost first, joined by '/'.
events::NameId open_ranges();

}  // namespace graphlint::recorder::nvtx
