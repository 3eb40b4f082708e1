#include "recorder/driver/host_memory.h"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "recorder/core/log.h"
#include "recorder/core/python.h"
#include "recorder/core/stacks.h"
#include "recorder/core/threads.h"
#include "recorder/driver/allocations.h"
#include "recorder/driver/heap_watch.h"
#include "recorder/driver/kernels.h"
#include "recorder/driver/queries.h"

namespace graphlint::recorder {
namespace {

using events::Address;

// A frame is known by where it returns to, and by the word that says so.
struct WatchedFrame {
  events::ThreadId thread;
  NativeFrame frame;
  events::StackFrameId id;
  bool live;
};

struct Frames {
  std::vector<WatchedFrame> watched;
  std::uint32_t count = 0;
};

constinit std::atomic<bool> any_frame_watched = false;

bool is_known_to_driver(Address address) {
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  void* out = &type;
  return driver().pointer_attributes(1, &attribute, &out, address) == CUDA_SUCCESS && type != 0;
}

// Tells memory from a number, and from address space that the driver has merely reserved.
bool is_readable(Address address) {
  char byte = 0;
  const iovec local{&byte, 1}, remote{reinterpret_cast<void*>(address), 1};  // NOLINT(performance-no-int-to-ptr)
  if (process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == 1) return true;
  if (errno == EFAULT) return false;
  unsigned char resident = 0;  // some sandboxes forbid the call above
  void* page =
      reinterpret_cast<void*>(address & -static_cast<Address>(getpagesize()));  // NOLINT(performance-no-int-to-ptr)
  return mincore(page, 1, &resident) == 0 && (resident & 1U) != 0;
}

void set_live(WatchedFrame& watched, bool live) {
  if (watched.live != live) locked::define(events::StackFrameChanged{watched.id, live});
  watched.live = live;
}

// Kept by each thread that has a watched frame, which dies with it.
struct StackOwner {
  events::ThreadId thread = this_thread().id;

  ~StackOwner() {
    const Recording recording;
    const std::lock_guard lock(recorder_mutex());
    std::erase_if(process_state<Frames>().watched, [this](WatchedFrame& watched) {
      if (watched.thread == thread) set_live(watched, false);
      return watched.thread == thread;
    });
  }
};

events::StackFrameId watch_frame_that_owns(Address address) {
  const std::optional<NativeFrame> owner = NativeUnwinder::frame_that_holds(address);
  if (!owner) return {};
  const events::ThreadId thread = thread_state<StackOwner>().thread;
  const std::lock_guard lock(recorder_mutex());
  Frames& state = process_state<Frames>();
  for (WatchedFrame& watched : state.watched) {
    if (watched.thread != thread || watched.frame != *owner) continue;
    set_live(watched, true);
    return watched.id;
  }
  any_frame_watched = true;
  return state.watched
      .emplace_back(WatchedFrame{thread, *owner, static_cast<events::StackFrameId>(++state.count), true})
      .id;
}

struct Candidate {
  Address address;
  bool is_certainly_memory;
};

// The addresses in a node that may be ordinary host memory. Most nodes have none.
std::vector<Candidate> candidates_in(const events::Operation& operation) {
  std::vector<Candidate> candidates;
  const std::lock_guard lock(recorder_mutex());
  const auto consider = [&candidates](Address address, bool is_certainly_memory) {
    constexpr Address kLowest = 1 << 16, kHighest = Address{1} << 57U;
    if (address >= kLowest && address < kHighest && !locked::is_in_live_allocation(address))
      candidates.push_back({address, is_certainly_memory});
  };
  if (operation.kind == events::NodeKind::kHost) consider(operation.value, false);
  if (operation.kind == events::NodeKind::kCopy) {
    for (const events::Region& region : operation.regions) {
      if (region.space != events::Region::Space::kDevice)
        consider(region.address, region.space == events::Region::Space::kHost);
    }
  }
  locked::for_each_whole_address(operation, [&consider](Address word) { consider(word, false); });
  return candidates;
}

void watch(Address address, bool is_certainly_memory) {
  if (is_known_to_driver(address)) return;
  if (this_threads_unwinder().thread_stack().contains(address)) {
    log(events::HostMemorySeen{address, watch_frame_that_owns(address)});
  } else if (is_certainly_memory || is_readable(address)) {
    watch_heap_address(address);
    log(events::HostMemorySeen{address});
  }
}

}  // namespace

void watch_host_memory_of(const events::Operation& operation) {
  for (const auto [address, is_certainly_memory] : candidates_in(operation)) watch(address, is_certainly_memory);
}

void check_watched_host_memory() {
  if (!any_frame_watched.load(std::memory_order_relaxed)) return;
  const events::ThreadId thread = this_thread().id;
  NativeUnwinder& unwinder = this_threads_unwinder();
  const std::span<const NativeFrame> frames = unwinder.frames(python::evaluation_loop());
  const bool on_own_stack = !frames.empty() && unwinder.thread_stack().contains(frames.front().slot);
  const std::lock_guard lock(recorder_mutex());
  for (WatchedFrame& watched : process_state<Frames>().watched) {
    const bool is_unwound = watched.thread == thread && on_own_stack && watched.frame.slot <= frames.back().slot;
    // Elsewhere only an overwritten return address proves that a frame is gone.
    set_live(watched, is_unwound ? std::ranges::find(frames, watched.frame) != frames.end()
                                 : return_address_at(watched.frame.slot) == watched.frame.return_address);
  }
}

void forget_host_memory() {
  any_frame_watched = false;
  forget_heap_addresses();
}

}  // namespace graphlint::recorder
