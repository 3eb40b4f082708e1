// The types and shapes of tensors, each defined once in the log.
#pragma once

#include "trace/events/events.h"

namespace graphlint::recorder {

events::LayoutId layout_id(const events::LayoutDefined& layout);

namespace locked {
const events::LayoutDefined& layout_of(events::LayoutId id);
}

}  // namespace graphlint::recorder
