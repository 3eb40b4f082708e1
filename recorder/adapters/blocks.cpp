#include "recorder/adapters/blocks.h"

#include "recorder/core/log.h"
#include "recorder/core/python.h"
#include "recorder/core/stacks.h"
#include "recorder/driver/listeners.h"

namespace graphlint::recorder {

void log_block_allocated(CachedName* allocator, events::Address address, std::size_t size, events::PoolId pool,
                         bool pools_own_segments) {
  if (const Recording recording; recording && address != 0 && size != 0) {
    const events::NameId name = allocator != nullptr ? allocator->id() : events::NameId::kNone;
    const events::Allocated allocated{
        {{}, current_stack()}, events::MemoryKind::kBlock, address, size, pool, pools_own_segments, name};
    log(allocated);
    listeners::on_memory(allocated);
  }
}

void log_block_released(events::Address address) {
  if (const Recording recording; recording && address != 0) {
    const events::Released released{.call = {{}, stack_if_useful()},
                                    .kind = events::MemoryKind::kBlock,
                                    .address = address,
                                    .by_collector = python::is_collecting()};
    log(released);
    listeners::on_memory(released);
  }
}

}  // namespace graphlint::recorder
