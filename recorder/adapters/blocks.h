// How every allocator reports the blocks that it cuts from the driver's memory.
#pragma once

#include <cstddef>

#include "trace/events/types.h"

namespace graphlint::recorder {

void log_block_allocated(events::Address address, std::size_t size, events::PoolId pool = events::PoolId::kDefault,
                         bool pools_own_segments = false);
void log_block_released(events::Address address);

}  // namespace graphlint::recorder
