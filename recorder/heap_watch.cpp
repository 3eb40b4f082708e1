#include "recorder/heap_watch.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "recorder/loaded_objects.h"
#include "recorder/loader.h"
#include "recorder/session.h"
#include "recorder/stacks.h"

namespace graphlint::recorder {
namespace {

using events::Address;

// A sorted array that every free searches without a lock; changes happen under the recorder's mutex.
class WatchedAddresses {
 public:
  static constexpr Address kNone = UINT64_MAX;

  [[nodiscard]] bool may_follow(Address address) const { return address <= highest_.load(std::memory_order_relaxed); }

  // The first watched address at or after `address`. During a change it returns `address`, which is always safe.
  [[nodiscard]] Address next(Address address) const {
    const unsigned version = version_.load(std::memory_order_acquire);
    const auto* end = addresses_.begin() + size_.load(std::memory_order_acquire);
    const auto* found = std::lower_bound(addresses_.begin(), end, address);
    const Address value = found != end ? found->load(std::memory_order_acquire) : kNone;
    return version % 2 == 0 && version == version_.load(std::memory_order_relaxed) ? value : address;
  }

  bool insert(Address address) {
    const std::size_t at = index_of(address);
    if (at < size_ && addresses_[at] == address) return true;
    if (size_ == addresses_.size()) return false;
    change([&] {
      for (std::size_t index = size_++; index > at; --index) set(index, addresses_[index - 1]);
      set(at, address);
    });
    return true;
  }

  bool erase(Address begin, Address end) {
    const std::size_t first = index_of(begin), count = index_of(end) - first;
    if (count == 0) return false;
    change([&] {
      size_ -= count;
      for (std::size_t index = first; index < size_; ++index) set(index, addresses_[index + count]);
    });
    return true;
  }

 private:
  [[nodiscard]] std::size_t index_of(Address address) const {
    return static_cast<std::size_t>(std::lower_bound(addresses_.begin(), addresses_.begin() + size_, address) -
                                    addresses_.begin());
  }

  void set(std::size_t index, Address address) { addresses_[index].store(address, std::memory_order_release); }

  template <class Edit>
  void change(Edit edit) {
    ++version_;
    edit();
    highest_ = size_ != 0 ? addresses_[size_ - 1].load() : 0;
    ++version_;
  }

  std::atomic<Address> highest_ = 0;
  std::atomic<unsigned> version_ = 0;
  std::atomic<std::size_t> size_ = 0;
  std::array<std::atomic<Address>, 1 << 16> addresses_{};
};

constinit WatchedAddresses watched;
constinit std::atomic<std::size_t (*)(void*)> usable_size = nullptr;

void release(const char* function, Address begin, std::size_t size) {
  const Recording recording;
  if (!recording) return;
  {
    const std::lock_guard lock(recorder_mutex());
    if (!watched.erase(begin, begin + size)) return;
  }
  log(events::Released{{intern(function), current_stack()}, events::MemoryKind::kHeap, begin, size});
}

// The block's size if it holds a watched address, else 0. Asking for the size is the costly part, so it comes last.
std::size_t size_if_watched(void* block) {
  const auto begin = reinterpret_cast<Address>(block);
  if (!watched.may_follow(begin) || block == nullptr) return 0;
  const Address next = watched.next(begin);
  const auto measure = usable_size.load(std::memory_order_relaxed);
  const std::size_t size = measure != nullptr ? measure(block) : 1;
  return next - begin < size ? size : 0;
}

void before_free(const char* function, void* block) {
  if (const std::size_t size = size_if_watched(block)) release(function, reinterpret_cast<Address>(block), size);
}

void* on_delete(Binding& binding, const std::uintptr_t* arguments, const void* /*caller*/) {
  before_free("delete", reinterpret_cast<void*>(arguments[0]));  // NOLINT(performance-no-int-to-ptr)
  return binding.real;
}

constexpr std::array<ObservedImport, 8> kDeleteOperators{{{"_ZdlPv", on_delete},
                                                          {"_ZdaPv", on_delete},
                                                          {"_ZdlPvm", on_delete},
                                                          {"_ZdaPvm", on_delete},
                                                          {"_ZdlPvSt11align_val_t", on_delete},
                                                          {"_ZdaPvSt11align_val_t", on_delete},
                                                          {"_ZdlPvmSt11align_val_t", on_delete},
                                                          {"_ZdaPvmSt11align_val_t", on_delete}}};
constinit ImportWatcher delete_watcher(kDeleteOperators);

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

__attribute__((noinline)) void free_slowly(void* block) {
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

void forget_heap_addresses() { watched.erase(0, WatchedAddresses::kNone); }

GRAPHLINT_EXPORT void free(void* block) noexcept {
  auto* real = next_free.load(std::memory_order_relaxed);
  if (watched.may_follow(reinterpret_cast<Address>(block)) || real == nullptr) return free_slowly(block);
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
  if (watched.may_follow(begin) && watched.next(begin) - begin < size) release("munmap", begin, size);
  auto* real = next_munmap.load(std::memory_order_relaxed);
  return real != nullptr ? real(address, size) : static_cast<int>(syscall(SYS_munmap, address, size));
}

}  // namespace graphlint::recorder
