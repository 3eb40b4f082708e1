// Hooks for memory and modules. An allocation is logged after the call and a free before it, so that no other
// thread can be handed the address in between.
#pragma once

#include "recorder/adapters/frameworks.h"
#include "recorder/captures.h"
#include "recorder/driver_call.h"
#include "recorder/driver_memory.h"
#include "recorder/heap_watch.h"
#include "recorder/operations.h"
#include "recorder/thread_state.h"

namespace graphlint::recorder::hooks {

using Role = events::CallRole;
using events::MemoryKind;

inline void log_allocation(DriverCall& call, MemoryKind kind, events::Address address, size_t size) {
  if (address != 0 && size != 0) log_allocated({call.site(), kind, address, size});
}

template <MemoryKind kKind, class... Rest>
CUresult allocate(CUdeviceptr* address, size_t size, Rest... rest) {
  DriverCall call(Role::kAllocate);
  if (call.forward(address, size, rest...)) log_allocation(call, kKind, *address, size);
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
  DriverCall call(Role::kAllocate);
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
  if (call.forward(address, memory, buffer)) log_allocation(call, MemoryKind::kImported, *address, buffer->size);
  return call.finish();
}

inline CUresult map_memory(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle memory,
                           cuuint64_t flags) {
  DriverCall call(Role::kAllocate);
  if (call.forward(address, size, offset, memory, flags)) log_allocation(call, MemoryKind::kMapping, address, size);
  return call.finish();
}

inline CUresult find_global(CUdeviceptr* address, size_t* size, void* module, const char* name) {
  DriverCall call(Role::kQuery);
  if (call.forward(address, size, module, name) && address != nullptr && size != nullptr) {
    log_allocation(call, MemoryKind::kGlobal, *address, *size);
  }
  return call.finish();
}

// Freeing plain device or pinned memory waits for the device.
inline CUresult free_and_wait(CUdeviceptr address) {
  DriverCall call(Role::kRelease);
  if (call.is_recorded() && address != 0) log_released({call.site(), MemoryKind::kDevice, address});
  if (call.forward(address) && address != 0) log(events::Synchronized{.context = this_thread().context});
  return call.finish();
}

template <MemoryKind kKind, class... Size>
CUresult release(CUdeviceptr address, Size... size) {
  DriverCall call(Role::kRelease);
  if (call.is_recorded()) log_released({call.site(), kKind, address, size...});
  call.forward(address, size...);
  return call.finish();
}

inline CUresult free_in_stream(CUdeviceptr address, CUstream stream) {
  DriverCall call(Role::kRelease);
  CUstream target = call.on(stream);
  const bool captured = call.is_recorded() && capture_of(target);
  if (call.is_recorded() && !captured) log_released({call.site(), MemoryKind::kDevice, address, 0, handle_of(target)});
  if (call.forward(address, stream) && captured) {
    if (const auto capture = capture_of(target))
      log_captured_nodes(call.site(), *capture, range_operation(NodeKind::kFree, address));
  }
  return call.finish();
}

inline CUresult unload_module(void* module) {
  DriverCall call(Role::kOther);
  if (call.is_recorded()) {
    log(events::ModuleUnloaded{call.site(), events::ModuleHandle{address_of(module)}});
    forget_module(module);
  }
  call.forward(module);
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
  if (call.forward(flags)) attach_to_frameworks();
  return call.finish();
}

}  // namespace graphlint::recorder::hooks
