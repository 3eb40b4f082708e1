// Interposes free, realloc, operator delete and munmap, and logs those that release a watched address.
#pragma once

#include "trace/events/types.h"

namespace graphlint::recorder {

void watch_heap_address(events::Address address);
void forget_heap_addresses();

}  // namespace graphlint::recorder
