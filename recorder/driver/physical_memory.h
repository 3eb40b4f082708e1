// Tells physical allocations apart. The driver reuses a handle's value, and a mapping can outlive its handle.
#pragma once

#include <cuda.h>

#include <cstddef>

#include "trace/events/types.h"

namespace graphlint::recorder {

using PhysicalHandle = CUmemGenericAllocationHandle;

void note_physical_created(PhysicalHandle handle);
void note_physical_imported(PhysicalHandle handle);
void note_physical_retained(PhysicalHandle handle, events::Address mapped_at);

// Ask before the release, since another thread can be given the same handle as soon as it is done.
events::PhysicalId physical_id(PhysicalHandle handle);
void note_physical_released(PhysicalHandle handle, events::PhysicalId id);

events::PhysicalId note_mapped(events::Address address, PhysicalHandle handle);
void note_unmapped(events::Address address, std::size_t size);

}  // namespace graphlint::recorder
