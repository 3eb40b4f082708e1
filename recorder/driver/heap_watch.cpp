#include "recorder/driver/heap_watch.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <string_view>

#include "recorder/core/log.h"
#include "recorder/core/lookup.h"
#include "recorder/core/python.h"
#include "recorder/core/stacks.h"
#include "recorder/core/symbols.h"
#include "recorder/driver/imports.h"
#include "recorder/driver/watched_addresses.h"

namespace graphlint::recorder {
namespace {

using events::Address;

constinit WatchedAddresses watched;
constinit std::atomic<std::size_t (*)(void*)> usable_size = nullptr;
constinit std::atomic<bool> is_glibc_malloc = false;

void release(const char* function, Address begin, std::size_t size) {
  const Recording recording;
  if (!recording) return;
  {
    const std::lock_guard lock(recorder_mutex());
    if (!watched.erase(begin, begin + size)) return;
  }
  log(events::Released{
      {intern(function), current_stack()}, events::MemoryKind::kHeap, begin, size, {}, python::is_collecting()});
}

// The block's size if it holds a watched address, else 0.
std::size_t size_if_watched(void* block) {
  const auto begin = reinterpret_cast<Address>(block);
  if (!watched.may_follow(begin) || block == nullptr) return 0;
  const auto measure = usable_size.load(std::memory_order_relaxed);
  const std::size_t size = measure != nullptr ? measure(block) : 1;
  return watched.may_lie_in(begin, size) && watched.lies_in(begin, size) ? size : 0;
}

// glibc keeps a size that is never too small just before each block. Its malloc_usable_size also reads the next
// block, which is a cache miss that free itself seldom has.
bool may_be_watched(void* block) {
  const auto begin = reinterpret_cast<Address>(block);
  if (!watched.may_follow(begin) || block == nullptr) return false;
  return !is_glibc_malloc.load(std::memory_order_relaxed) ||
         watched.may_lie_in(begin, static_cast<std::size_t*>(block)[-1]);
}

void before_free(const char* function, void* block) {
  if (const std::size_t size = size_if_watched(block)) release(function, reinterpret_cast<Address>(block), size);
}

void* on_delete(Binding& binding, const std::uintptr_t* arguments, const void* /*caller*/) {
  before_free("delete", reinterpret_cast<void*>(arguments[0]));  // NOLINT(performance-no-int-to-ptr)
  return binding.real;
}

// Plain, array, sized and aligned, in every combination.
Observer delete_observer(const Import& entry) {
  const std::string_view symbol = entry.symbol;
  if (!symbol.starts_with("_ZdlPv") && !symbol.starts_with("_ZdaPv")) return nullptr;
  const std::string_view more = symbol.substr(6);
  return more.empty() || more == "m" || more == "St11align_val_t" || more == "mSt11align_val_t" ? on_delete : nullptr;
}

constinit ImportWatcher delete_watcher(delete_observer);

// True if the allocator has its own operator delete, as jemalloc and tcmalloc do, which never calls free.
bool examine_allocator() {
  void* free = next_symbol("free");
  void* measure = next_symbol("malloc_usable_size");
  if (!is_recorder_code(reinterpret_cast<Address>(global_definition("free")))) {
    report_blind_spot("the program has its own free(), so frees of host memory that graphs use were not seen");
    return false;
  }
  if (!in_same_object(free, measure)) {
    report_blind_spot(
        "the program's malloc has no malloc_usable_size, so only addresses at a block's start were watched");
    return false;
  }
  usable_size = reinterpret_cast<std::size_t (*)(void*)>(measure);
  is_glibc_malloc = in_same_object(free, next_symbol("gnu_get_libc_version"));
  return in_same_object(free, global_definition("_ZdlPv"));
}

// Null while this thread is looking it up, since the lookup itself may free.
template <class Function>
Function* next_function(std::atomic<Function*>& cache, const char* name) {
  static __thread bool looking = false;
  Function* known = cache.load(std::memory_order_relaxed);
  if (known != nullptr || looking) return known;
  looking = true;
  known = cache = reinterpret_cast<Function*>(next_symbol(name));
  looking = false;
  return known;
}

constinit std::atomic<void (*)(void*)> next_free = nullptr;
constinit std::atomic<void* (*)(void*, std::size_t)> next_realloc = nullptr;
constinit std::atomic<int (*)(void*, std::size_t)> next_munmap = nullptr;

// A first lookup from inside dlerror() or dlsym() would disturb them, so it happens before the program runs.
__attribute__((constructor)) void find_next_functions() {
  next_function(next_free, "free");
  next_function(next_realloc, "realloc");
  next_function(next_munmap, "munmap");
}

[[gnu::noinline]] void free_slowly(void* block) {
  before_free("free", block);
  if (auto* real = next_function(next_free, "free")) real(block);
}

}  // namespace

void watch_heap_address(Address address) {
  static Lookup<bool> has_own_delete;
  if (has_own_delete.get(examine_allocator)) delete_watcher.cover_loaded_objects();
  std::unique_lock lock(recorder_mutex());
  if (watched.insert(address)) return;
  lock.unlock();
  report_blind_spot("graphs refer to more than 65,536 host addresses; frees of the others were not seen");
}

void forget_heap_addresses() { watched.erase(0, UINT64_MAX); }

GRAPHLINT_EXPORT void free(void* block) noexcept {
  auto* real = next_free.load(std::memory_order_relaxed);
  if (may_be_watched(block) || real == nullptr) return free_slowly(block);
  real(block);
}

GRAPHLINT_EXPORT void* realloc(void* block, std::size_t size) noexcept {
  auto* real = next_function(next_realloc, "realloc");
  const std::size_t old_size = size_if_watched(block);
  if (old_size == 0) return real(block, size);
  const auto begin = reinterpret_cast<Address>(block);
  void* result = real(block, size);
  if (result == nullptr && size != 0) return result;
  const std::size_t kept = reinterpret_cast<Address>(result) == begin ? size : 0;
  if (kept < old_size) release("realloc", begin + kept, old_size - kept);
  return result;
}

GRAPHLINT_EXPORT int munmap(void* address, std::size_t size) noexcept {
  const auto begin = reinterpret_cast<Address>(address);
  if (watched.may_follow(begin) && watched.lies_in(begin, size)) release("munmap", begin, size);
  auto* real = next_munmap.load(std::memory_order_relaxed);
  return real != nullptr ? real(address, size) : static_cast<int>(syscall(SYS_munmap, address, size));
}

}  // namespace graphlint::recorder
