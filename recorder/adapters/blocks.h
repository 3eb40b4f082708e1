// How every allocator reports the blocks that it cuts from the driver's memory.
#pragma once

#include <cstddef>

#include "recorder/core/session.h"
#include "trace/events/types.h"

namespace graphlint::recorder {

// The program's own allocators have no name.
void log_block_allocated(CachedName* allocator, events::Address address, std::size_t size,
                         events::PoolId pool = events::PoolId::kDefault, bool pools_own_segments = false);
void log_block_released(events::Address address);

}  // namespace graphlint::recorder
