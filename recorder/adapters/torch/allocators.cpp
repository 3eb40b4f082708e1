// Nothing here goes by a version number. A mangled name pins a signature, and a part whose names are missing
// switches itself off and says so.
#include "recorder/adapters/torch/allocators.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <cuda.h>

#include "recorder/adapters/blocks.h"
#include "recorder/adapters/torch/library.h"
#include "recorder/adapters/torch/modules.h"
#include "recorder/adapters/torch/operators.h"
#include "recorder/core/hidden_symbols.h"
#include "recorder/core/loaded_objects.h"
#include "recorder/core/log.h"
#include "recorder/core/stacks.h"
#include "recorder/core/symbols.h"
#include "recorder/cpu/processor.h"
#include "recorder/cpu/result.h"
#include "recorder/driver/bind.h"
#include "recorder/driver/captures.h"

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
constexpr std::string_view kBeginDevicePool = "19beginAllocateToPoolEaSt4pairIyyESt8functionIFbP11CUstream_stEE";
constexpr std::string_view kBeginPinnedPool = "22begin_allocate_to_poolESt4pairIyyESt8functionIFb";
constexpr const char* kAutogradThreads = "pt_autograd";
constexpr const char* kHostAllocatorOfDevice = "_ZN2at16getHostAllocatorEN3c1010DeviceTypeE";
constexpr const char* kCachingHostAllocator = "_ZN2at4cuda23getCachingHostAllocatorEv";

void** vtable_of(void* object) { return *static_cast<void***>(object); }

// ---- Pools. The allocator asks a pool's filter, on the allocating thread, just before it reports a block.

using MempoolId = std::pair<unsigned long long, unsigned long long>;
using StreamFilter = std::function<bool(CUstream)>;

// The top bit keeps these apart from the ids that programs choose through the public header.
events::PoolId device_pool(MempoolId id) { return events::PoolId{(1ULL << 63U) | (id.first << 31U) | id.second}; }
events::PoolId pinned_pool(MempoolId id) {
  return events::PoolId{static_cast<std::uint64_t>(device_pool(id)) | (1ULL << 62U)};
}

void (*real_begin_pool)(void*, std::int8_t, MempoolId, StreamFilter) = nullptr;
__thread events::PoolId pool_of_next_block = events::PoolId::kDefault;

void begin_pool(void* allocator, std::int8_t device, MempoolId id, StreamFilter filter) {
  const events::PoolId pool = device_pool(id);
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

// PyTorch ships with its symbol tables, so a method that is not exported can still be told by its name.
struct HiddenMethods {
  std::span<void*> slots;
  std::vector<std::string> names;

  HiddenMethods(void* object, std::size_t most) {
    for (const LoadedObject& library : loaded_objects()) {
      const events::Address vtable = address_of(vtable_of(object));
      if (library.extent.contains(vtable))
        slots = {vtable_of(object), std::min(most, (library.extent.end - vtable) / sizeof(void*))};
    }
    names = names_of_functions(slots);
  }

  [[nodiscard]] bool are_named() const {
    return std::ranges::any_of(names, [](const std::string& name) { return !name.empty(); });
  }

  [[nodiscard]] void** find(std::string_view part, std::string_view end = "") const {
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (names[index].find(part) != std::string::npos && names[index].ends_with(end)) return &slots[index];
    }
    return nullptr;
  }
};

bool hook_pools(void* allocator) {
  void** place = slot_like_pluggable(allocator);
  constexpr std::size_t kMostSlots = 80;
  // A C++ program may load neither of those libraries.
  if (place == nullptr) place = HiddenMethods(allocator, kMostSlots).find(kBeginDevicePool, kBeginDevicePool);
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

AnyResult (*real_allocate_pinned)(void* allocator, std::size_t size) = nullptr;
constinit std::atomic<void (*)(void*)> real_pinned_deleter = nullptr;

// From 2.11, a block that is pinned in a capture comes from the graph's pool, chosen by a filter as on the device.
using PinnedFilter = std::function<bool(Stream)>;

void (*real_begin_pinned_pool)(void*, MempoolId, PinnedFilter) = nullptr;
__thread events::PoolId pool_of_next_pinned_block = events::PoolId::kDefault;
constinit std::atomic<bool> may_have_unseen_pinned_pools = false;

void begin_pinned_pool(void* allocator, MempoolId id, PinnedFilter filter) {
  real_begin_pinned_pool(allocator, id, [pool = pinned_pool(id), filter = std::move(filter)](Stream stream) {
    const bool accepted = filter(stream);
    if (accepted) pool_of_next_pinned_block = pool;
    return accepted;
  });
}

void hook_pinned_pools(void* allocator) {
  constexpr std::size_t kMostSlots = 24;
  const HiddenMethods methods(allocator, kMostSlots);
  void** place = methods.find(kBeginPinnedPool, "6StreamEEE");
  if (place != nullptr) real_begin_pinned_pool = reinterpret_cast<decltype(real_begin_pinned_pool)>(*place);
  may_have_unseen_pinned_pools =
      place != nullptr ? !overwrite_pointer(place, reinterpret_cast<void*>(begin_pinned_pool)) : !methods.are_named();
}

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

void note_pinned(DataPtr& block, std::size_t size) {
  {
    const Recording recording;
    if (!recording || block.data == nullptr) return;
    if (!has_expected_deleter(block)) {
      report_pinned_blind_spot();
      return;
    }
    if (may_have_unseen_pinned_pools && this_thread_is_capturing()) {
      report_blind_spot(
          "this PyTorch has no symbol table, so memory pinned in a capture was taken to be free for reuse");
    }
    const std::lock_guard lock(recorder_mutex());
    process_state<PinnedBlocks>().data_of_context[block.context] = block.data;
    block.deleter = delete_pinned;
  }
  static constinit CachedName name("pytorch-pinned");
  log_block_allocated(&name, address_of(block.data), size, pool_of_next_pinned_block);
}

AnyResult allocate_pinned(void* allocator, std::size_t size) {
  return AnyResult([=](void* block) {
    pool_of_next_pinned_block = events::PoolId::kDefault;
    AnyResult::call_into(block, real_allocate_pinned, allocator, size);
    note_pinned(*static_cast<DataPtr*>(block), size);
  });
}

bool hook_pinned_blocks() {
  constexpr std::size_t kAllocateSlot = 2;  // c10::Allocator's first method, after its two destructors
  void* getter = symbol_in("libtorch_cpu.so", kHostAllocatorOfDevice);
  if (getter == nullptr) getter = symbol_in("libtorch_cuda.so", kCachingHostAllocator);
  void* allocator = getter != nullptr ? reinterpret_cast<void* (*)(std::int8_t)>(getter)(kCuda) : nullptr;
  if (allocator == nullptr) return false;
  hook_pinned_pools(allocator);
  void** place = vtable_of(allocator) + kAllocateSlot;
  real_allocate_pinned = reinterpret_cast<decltype(real_allocate_pinned)>(*place);
  return overwrite_pointer(place, reinterpret_cast<void*>(allocate_pinned));
}

bool has_torch_cuda() {
  return std::ranges::any_of(loaded_objects(),
                             [](const LoadedObject& object) { return object.path.ends_with("/libtorch_cuda.so"); });
}

}  // namespace

bool is_main_extension(const char* init_function) { return std::string_view(init_function) == "PyInit__C"; }

void attach() {
  static constinit std::atomic<bool> attached = false;
  static constinit std::atomic<std::uint64_t> last_changes = 0;
  if (attached) return;
  const std::uint64_t changes = loader_changes();
  if (last_changes.exchange(changes) == changes || !has_torch_cuda() || attached.exchange(true)) return;

  name_worker_threads(kAutogradThreads);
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
    static constinit CachedName name("pytorch");
    if (size > 0) log_block_allocated(&name, address_of(block), static_cast<std::size_t>(size), pool, true);
    if (size < 0) log_block_released(address_of(block));
    size > 0 ? note_block_of_operator(address_of(block)) : note_block_released(address_of(block));
  }
  static constinit std::atomic<void*> cache = nullptr;
  if (void* real = real_function(cache, "libc10.so", GRAPHLINT_REPORT_MEMORY_USAGE)) {
    reinterpret_cast<decltype(&report_memory_usage)>(real)(block, size, allocated, reserved, device);
  }
}

// Every backward pass enters here and waits, while autograd's own threads do the work.
__attribute__((visibility("default"))) AnyResult execute_backward(AnyArgument engine, AnyArgument roots,
                                                                  AnyArgument inputs, AnyArgument keep_graph,
                                                                  AnyArgument create_graph, AnyArgument accumulate,
                                                                  AnyArgument outputs) asm(GRAPHLINT_ENGINE_EXECUTE);
AnyResult execute_backward(AnyArgument engine, AnyArgument roots, AnyArgument inputs, AnyArgument keep_graph,
                           AnyArgument create_graph, AnyArgument accumulate, AnyArgument outputs) {
  name_worker_threads(kAutogradThreads);
  if (const Recording recording; recording) note_waiting_for_workers();
  static constinit std::atomic<void*> cache = nullptr;
  auto* real =
      reinterpret_cast<decltype(&execute_backward)>(real_function(cache, "libtorch_cpu.so", GRAPHLINT_ENGINE_EXECUTE));
  return real(engine, roots, inputs, keep_graph, create_graph, accumulate, outputs);
}

}  // namespace graphlint::recorder::torch
