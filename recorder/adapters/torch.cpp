// Nothing here goes by a version number. A mangled name pins a signature, and a part whose names are missing
// switches itself off and says so.
#include "recorder/adapters/torch.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <span>
#include <unordered_map>
#include <utility>

#include "recorder/adapters/blocks.h"
#include "recorder/driver.h"
#include "recorder/loaded_objects.h"
#include "recorder/loader.h"
#include "recorder/processor.h"
#include "recorder/session.h"
#include "recorder/stacks.h"

#define GRAPHLINT_REPORT_MEMORY_USAGE "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"
#define GRAPHLINT_ENGINE_EXECUTE \
  "_ZN5torch8autograd6Engine7executeERKSt6vectorINS0_4EdgeESaIS3_EERKS2_IN2at6TensorESaIS9_EEbbbS7_"

namespace graphlint::recorder::torch {
namespace {

constexpr const char* kDeviceAllocator = "_ZN3c104cuda20CUDACachingAllocator9allocatorE";
constexpr const char* kPluggableVtable = "_ZTVN5torch4cuda22CUDAPluggableAllocator22CUDAPluggableAllocatorE";
constexpr const char* kPluggableBeginPool =
    "_ZN5torch4cuda22CUDAPluggableAllocator22CUDAPluggableAllocator19beginAllocateToPoolEaSt4pairIyyESt8functionIFbP11C"
    "Ustream_stEE";
constexpr std::array kHiddenBeginPool{
    "_ZN3c104cuda20CUDACachingAllocator6Native22NativeCachingAllocator19beginAllocateToPoolEaSt4pairIyyESt8functionIFbP"
    "11CUstream_stEE",
    "_ZN3c104cuda20CUDACachingAllocator15CudaMallocAsync24CudaMallocAsyncAllocator19beginAllocateToPoolEaSt4pairIyyESt8"
    "functionIFbP11CUstream_stEE"};
constexpr const char* kHostAllocatorOfDevice = "_ZN2at16getHostAllocatorEN3c1010DeviceTypeE";
constexpr const char* kCachingHostAllocator = "_ZN2at4cuda23getCachingHostAllocatorEv";

struct Device {
  std::int8_t type, index;
};
constexpr std::int8_t kCuda = 1;

void** vtable_of(void* object) { return *static_cast<void***>(object); }

// The interposed functions must reach the real ones even where no log is kept.
void* real_function(std::atomic<void*>& cache, const char* library, const char* symbol) {
  void* known = cache.load(std::memory_order_relaxed);
  if (known == nullptr) known = next_symbol(symbol);
  if (known == nullptr) known = symbol_in(library, symbol);
  if (known != cache.load(std::memory_order_relaxed)) cache = known;
  return known;
}

// ---- Pools. The allocator asks a pool's filter, on the allocating thread, just before it reports a block.

using MempoolId = std::pair<unsigned long long, unsigned long long>;
using StreamFilter = std::function<bool(CUstream)>;

void (*real_begin_pool)(void*, std::int8_t, MempoolId, StreamFilter) = nullptr;
__thread events::PoolId pool_of_next_block = events::PoolId::kDefault;

void begin_pool(void* allocator, std::int8_t device, MempoolId id, StreamFilter filter) {
  // The top bit keeps these apart from the ids that programs choose through the public header.
  const events::PoolId pool{(1ULL << 63U) | (id.first << 31U) | id.second};
  real_begin_pool(allocator, device, id, [pool, filter = std::move(filter)](CUstream stream) {
    const bool accepted = filter(stream);
    pool_of_next_block = accepted ? pool : events::PoolId::kDefault;
    return accepted;
  });
}

// The allocator in use is hidden, but it shares its interface, and so its vtable layout, with an exported one.
void** slot_like_pluggable(void* allocator) {
  constexpr std::size_t kVtableHeader = 2;
  for (const char* library : {"libtorch_cuda.so", "libtorch_python.so"}) {
    auto** vtable = static_cast<void**>(symbol_in(library, kPluggableVtable));
    void* method = symbol_in(library, kPluggableBeginPool);
    const AddressRange extent = extent_of(vtable);
    const std::span<void*> slots(vtable, (extent.end - extent.begin) / sizeof(void*));
    const auto slot = std::ranges::find(slots, method);
    if (method != nullptr && slot != slots.end()) return vtable_of(allocator) + (slot - slots.begin()) - kVtableHeader;
  }
  return nullptr;
}

// A C++ program may load neither of those, but PyTorch ships with its symbol tables.
void** slot_by_hidden_name(void* allocator) {
  constexpr std::size_t kMostSlots = 80;
  for (const LoadedObject& object : loaded_objects()) {
    if (!object.path.ends_with("/libc10_cuda.so") ||
        !object.extent.contains(address_of(vtable_of(allocator) + kMostSlots)))
      continue;
    const std::span<void*> slots(vtable_of(allocator), kMostSlots);
    for (const char* name : kHiddenBeginPool) {
      void* method = hidden_function(object, name);
      if (const auto slot = std::ranges::find(slots, method); method != nullptr && slot != slots.end()) return &*slot;
    }
  }
  return nullptr;
}

bool hook_pools(void* allocator) {
  void** place = slot_like_pluggable(allocator);
  if (place == nullptr) place = slot_by_hidden_name(allocator);
  if (place == nullptr) return false;
  real_begin_pool = reinterpret_cast<decltype(real_begin_pool)>(*place);
  return overwrite_pointer(place, reinterpret_cast<void*>(begin_pool));
}

// ---- Pinned blocks, which are not reported to the profiler.

struct DataPtr {
  void* data;
  void (*deleter)(void*);
  void* context;
};

struct PinnedBlocks {
  std::unordered_map<void*, void*> data_of_context;
};

DataPtr* (*real_allocate_pinned)(DataPtr* result, void* allocator, std::size_t size) = nullptr;
constinit std::atomic<void (*)(void*)> real_pinned_deleter = nullptr;

void delete_pinned(void* context) {
  void* data = nullptr;
  if (const Recording recording; recording) {
    const std::lock_guard lock(recorder_mutex());
    if (const auto entry = process_state<PinnedBlocks>().data_of_context.extract(context)) data = entry.mapped();
  }
  log_block_released(address_of(data));
  real_pinned_deleter.load()(context);
}

// DataPtr has no mangled name to vouch for its layout, so the deleter is only replaced where one is really found.
bool has_expected_deleter(const DataPtr& block) {
  if (real_pinned_deleter == nullptr &&
      in_same_object(reinterpret_cast<void*>(block.deleter), reinterpret_cast<void*>(real_allocate_pinned))) {
    real_pinned_deleter = block.deleter;
  }
  return block.deleter != nullptr && block.deleter == real_pinned_deleter;
}

void report_pinned_blind_spot() {
  report_blind_spot("this PyTorch's pinned allocator is not recognised, so the release of pinned tensors was not seen");
}

DataPtr* allocate_pinned(DataPtr* result, void* allocator, std::size_t size) {
  real_allocate_pinned(result, allocator, size);
  {
    const Recording recording;
    if (!recording || result->data == nullptr) return result;
    if (!has_expected_deleter(*result)) {
      report_pinned_blind_spot();
      return result;
    }
    const std::lock_guard lock(recorder_mutex());
    process_state<PinnedBlocks>().data_of_context[result->context] = result->data;
    result->deleter = delete_pinned;
  }
  log_block_allocated(address_of(result->data), size);
  return result;
}

bool hook_pinned_blocks() {
  constexpr std::size_t kAllocateSlot = 2;  // c10::Allocator's first method, after its two destructors
  void* getter = symbol_in("libtorch_cpu.so", kHostAllocatorOfDevice);
  if (getter == nullptr) getter = symbol_in("libtorch_cuda.so", kCachingHostAllocator);
  void* allocator = getter != nullptr ? reinterpret_cast<void* (*)(std::int8_t)>(getter)(kCuda) : nullptr;
  if (allocator == nullptr) return false;
  void** place = vtable_of(allocator) + kAllocateSlot;
  real_allocate_pinned = reinterpret_cast<decltype(real_allocate_pinned)>(*place);
  return overwrite_pointer(place, reinterpret_cast<void*>(allocate_pinned));
}

bool has_torch_cuda() {
  return std::ranges::any_of(loaded_objects(),
                             [](const LoadedObject& object) { return object.path.ends_with("/libtorch_cuda.so"); });
}

}  // namespace

void attach() {
  static constinit std::atomic<bool> attached = false;
  static constinit std::atomic<std::uint64_t> last_changes = 0;
  if (attached) return;
  const std::uint64_t changes = loader_changes();
  if (last_changes.exchange(changes) == changes || !has_torch_cuda() || attached.exchange(true)) return;

  if (symbol_in("libc10.so", GRAPHLINT_REPORT_MEMORY_USAGE) == nullptr) {
    report_blind_spot("this PyTorch's device allocator is not recognised, so its tensors' lifetimes were not seen",
                      Loss::kIncomplete);
  }
  // A C++ program that uses the variable holds the one copy of it that counts.
  auto* const* allocator = static_cast<void**>(global_symbol(kDeviceAllocator));
  if (allocator == nullptr) allocator = static_cast<void**>(symbol_in("libc10_cuda.so", kDeviceAllocator));
  if (allocator == nullptr || *allocator == nullptr || !hook_pools(*allocator)) {
    log(events::PoolChanged{.state = events::PoolChanged::State::kIdsUnavailable});
    report_blind_spot("this PyTorch's pool ids could not be read, so graph pools were inferred from captures");
  }
  if (!hook_pinned_blocks()) report_pinned_blind_spot();
  if (symbol_in("libtorch_cpu.so", GRAPHLINT_ENGINE_EXECUTE) == nullptr) {
    report_blind_spot("this PyTorch's autograd engine is not recognised, so backward passes have no line of yours");
  }
}

// The caching allocator calls this for every device block, under its lock and mostly without the GIL.
GRAPHLINT_EXPORT void report_memory_usage(void* block, std::int64_t size, std::size_t allocated, std::size_t reserved,
                                          Device device) asm(GRAPHLINT_REPORT_MEMORY_USAGE);
void report_memory_usage(void* block, std::int64_t size, std::size_t allocated, std::size_t reserved, Device device) {
  if (device.type == kCuda) {
    const events::PoolId pool = std::exchange(pool_of_next_block, events::PoolId::kDefault);
    if (size > 0) log_block_allocated(address_of(block), static_cast<std::size_t>(size), pool, true);
    if (size < 0) log_block_released(address_of(block));
  }
  static constinit std::atomic<void*> cache = nullptr;
  if (void* real = real_function(cache, "libc10.so", GRAPHLINT_REPORT_MEMORY_USAGE)) {
    reinterpret_cast<decltype(&report_memory_usage)>(real)(block, size, allocated, reserved, device);
  }
}

// Every backward pass enters here and waits, while autograd's own threads do the work.
GRAPHLINT_EXPORT AnyArgument execute_backward(AnyArgument result, AnyArgument engine, AnyArgument roots,
                                              AnyArgument inputs, AnyArgument keep_graph, AnyArgument create_graph,
                                              AnyArgument accumulate,
                                              AnyArgument outputs) asm(GRAPHLINT_ENGINE_EXECUTE);
AnyArgument execute_backward(AnyArgument result, AnyArgument engine, AnyArgument roots, AnyArgument inputs,
                             AnyArgument keep_graph, AnyArgument create_graph, AnyArgument accumulate,
                             AnyArgument outputs) {
  if (const Recording recording; recording) note_backward_began();
  static constinit std::atomic<void*> cache = nullptr;
  auto* real =
      reinterpret_cast<decltype(&execute_backward)>(real_function(cache, "libtorch_cpu.so", GRAPHLINT_ENGINE_EXECUTE));
  return real(result, engine, roots, inputs, keep_graph, create_graph, accumulate, outputs);
}

}  // namespace graphlint::recorder::torch
