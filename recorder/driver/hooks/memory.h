// Hooks for memory and modules. An allocation is logged after the call and a free before it, so that no other
// thread can be handed the address in between.
#pragma once

#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "recorder/core/python.h"
#include "recorder/core/threads.h"
#include "recorder/driver/allocations.h"
#include "recorder/driver/call.h"
#include "recorder/driver/captures.h"
#include "recorder/driver/contexts.h"
#include "recorder/driver/heap_watch.h"
#include "recorder/driver/listeners.h"
#include "recorder/driver/operations.h"
#include "recorder/driver/physical_memory.h"
#include "recorder/driver/pinned_memory.h"

namespace graphlint::recorder::hooks {

using Role = events::CallRole;
using events::MemoryKind;

// Of the frees, only those of plain device and pinned memory wait for the device. A pool's or a graph's do not.
constexpr Freeing freeing_of(MemoryKind kind) {
  return static_cast<Freeing>(kind == MemoryKind::kDevice || kind == MemoryKind::kManaged ||
                              kind == MemoryKind::kPinned);
}

inline void log_allocation(DriverCall& call, MemoryKind kind, events::Address address, size_t size) {
  if (address != 0 && size != 0) log_allocated({call.site(), kind, address, size}, freeing_of(kind));
}

// Forwards a call that releases memory. Returns whether it succeeded, and what was known about the memory.
template <class... Arguments>
std::pair<bool, std::optional<LiveAllocation>> forward_release(DriverCall& call, events::Released released,
                                                               Arguments... arguments) {
  std::optional<LiveAllocation> known;
  if (call.is_recorded()) {
    released.call = call.site();
    released.by_collector = python::is_collecting();
    known = log_released(released);
  }
  const bool succeeded = call.forward(arguments...);
  if (!succeeded && known) restore_allocation(released.address, *known);
  return {succeeded, known};
}

template <MemoryKind kKind, class... Rest>
CUresult allocate(CUdeviceptr* address, size_t size, Rest... rest) {
  DriverCall call(Role::kAllocate);
  if (call.forward(address, size, rest...)) log_allocation(call, kKind, *address, size);
  return call.finish();
}

template <class... Flags>
CUresult allocate_pinned(CUdeviceptr* address, size_t size, Flags... flags) {
  DriverCall call(Role::kAllocate);
  if (call.forward(address, size, flags...)) {
    note_pinned(MemoryKind::kPinned, *address, size, (flags | ... | 0U));
    log_allocation(call, MemoryKind::kPinned, *address, size);
  }
  return call.finish();
}

inline CUresult allocate_pitched(CUdeviceptr* address, size_t* pitch, size_t width, size_t height, unsigned element) {
  DriverCall call(Role::kAllocate);
  if (call.forward(address, pitch, width, height, element))
    log_allocation(call, MemoryKind::kDevice, *address, *pitch * height);
  return call.finish();
}

// The last of `Rest` is the stream; a pool may come before it.
template <class... Rest>
CUresult allocate_in_stream(CUdeviceptr* address, size_t size, Rest... rest) {
  DriverCall call(Role::kAllocate, {.work = NodeKind::kAllocation});
  CUstream stream = call.on(std::get<CUstream>(std::tuple(rest...)));
  if (!call.forward(address, size, rest...)) return call.finish();
  if (const auto capture = capture_of(stream)) {
    log_captured_nodes(call.site(), *capture, range_operation(NodeKind::kAllocation, *address, size));
  } else {
    log_allocation(call, MemoryKind::kStreamOrdered, *address, size);
  }
  return call.finish();
}

inline CUresult register_host_memory(CUdeviceptr address, size_t size, unsigned flags) {
  DriverCall call(Role::kAllocate);
  if (call.forward(address, size, flags)) {
    watch_heap_address(address);  // it can also be freed without being unregistered
    note_pinned(MemoryKind::kRegistered, address, size, flags);
    log_allocation(call, MemoryKind::kRegistered, address, size);
  }
  return call.finish();
}

template <class... Rest>
CUresult import_memory(CUdeviceptr* address, Rest... rest) {
  DriverCall call(Role::kAllocate);
  CUdeviceptr base = 0;
  size_t size = 0;
  if (call.forward(address, rest...) && driver().address_range(&base, &size, *address) == CUDA_SUCCESS) {
    log_allocation(call, MemoryKind::kImported, *address, size - (*address - base));
  }
  return call.finish();
}

inline CUresult import_external_buffer(CUdeviceptr* address, CUexternalMemory memory,
                                       const CUDA_EXTERNAL_MEMORY_BUFFER_DESC* buffer) {
  DriverCall call(Role::kAllocate);
  if (call.forward(address, memory, buffer))
    log_allocated({call.site(), MemoryKind::kImported, *address, buffer->size}, Freeing::kWaits);
  return call.finish();
}

inline CUresult map_memory(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle memory,
                           cuuint64_t flags) {
  DriverCall call(Role::kAllocate);
  if (call.forward(address, size, offset, memory, flags)) {
    log_allocated({.call = call.site(),
                   .kind = MemoryKind::kMapping,
                   .address = address,
                   .size = size,
                   .physical = note_mapped(address, memory),
                   .physical_offset = offset},
                  Freeing::kDoesNotWait);
  }
  return call.finish();
}

inline CUresult unmap_memory(CUdeviceptr address, size_t size) {
  DriverCall call(Role::kRelease);
  if (forward_release(call, {{}, MemoryKind::kMapping, address, size}, address, size).first)
    note_unmapped(address, size);
  return call.finish();
}

inline CUresult create_physical(PhysicalHandle* handle, size_t size, const void* properties, cuuint64_t flags) {
  DriverCall call(Role::kQuery);
  if (call.forward(handle, size, properties, flags)) note_physical_created(*handle);
  return call.finish();
}

inline CUresult import_physical(PhysicalHandle* handle, void* shared, CUmemAllocationHandleType type) {
  DriverCall call(Role::kQuery);
  if (call.forward(handle, shared, type)) note_physical_imported(*handle);
  return call.finish();
}

inline CUresult retain_physical(PhysicalHandle* handle, CUdeviceptr address) {
  DriverCall call(Role::kQuery);
  if (call.forward(handle, address)) note_physical_retained(*handle, address);
  return call.finish();
}

inline CUresult release_physical(PhysicalHandle handle) {
  DriverCall call(Role::kQuery);
  const events::PhysicalId id = call.is_recorded() ? physical_id(handle) : events::PhysicalId::kNone;
  if (call.forward(handle)) note_physical_released(handle, id);
  return call.finish();
}

inline CUresult find_global(CUdeviceptr* address, size_t* size, void* module, const char* name) {
  DriverCall call(Role::kQuery);
  if (call.forward(address, size, module, name) && address != nullptr && size != nullptr) {
    log_allocation(call, MemoryKind::kGlobal, *address, *size);
  }
  return call.finish();
}

inline CUresult free_memory(CUdeviceptr address) {
  DriverCall call(Role::kRelease);
  if (address == 0) {
    call.forward(address);
  } else if (const auto [succeeded, known] = forward_release(call, {{}, MemoryKind::kDevice, address}, address);
             succeeded && known && known->free_waits) {
    log(events::Synchronized{.context = this_thread().context});
  }
  return call.finish();
}

template <MemoryKind kKind, class... Size>
CUresult release(CUdeviceptr address, Size... size) {
  DriverCall call(Role::kRelease);
  forward_release(call, {{}, kKind, address, size...}, address, size...);
  return call.finish();
}

inline CUresult free_in_stream(CUdeviceptr address, CUstream stream) {
  DriverCall call(Role::kRelease, {.work = NodeKind::kFree});
  CUstream target = call.on(stream);
  if (!call.is_recorded() || !capture_of(target)) {
    forward_release(call, {{}, MemoryKind::kDevice, address, 0, handle_of(target)}, address, stream);
  } else if (call.forward(address, stream)) {
    if (const auto capture = capture_of(target))
      log_captured_nodes(call.site(), *capture, range_operation(NodeKind::kFree, address));
  }
  return call.finish();
}

template <void (*kNote)(void* part, void* whole)>
CUresult get_part(void** part, void* whole) {
  DriverCall call(Role::kQuery);
  if (call.forward(part, whole)) kNote(*part, whole);
  return call.finish();
}

inline CUresult initialize(unsigned flags) {
  DriverCall call(Role::kQuery);
  if (call.is_recorded()) listeners::before_driver_starts();
  if (call.forward(flags)) {
    note_driver_started();
    listeners::on_driver_ready();
  }
  return call.finish();
}

}  // namespace graphlint::recorder::hooks
