#include "recorder/driver_memory.h"

#include <array>
#include <atomic>
#include <functional>
#include <map>

#include "recorder/session.h"

namespace graphlint::recorder {
namespace {

// One bit for each GiB of the address space, folded.
constexpr unsigned kGranuleBits = 30;
constexpr std::size_t kGranules = std::size_t{1} << 17;
constinit std::array<std::atomic<std::uint64_t>, kGranules / 64> allocated_granules{};

struct LiveAllocations {
  std::map<events::Address, std::uint64_t, std::greater<>> sizes;
};

}  // namespace

bool is_near_allocation(events::Address word) {
  const std::uint64_t granule = (word >> kGranuleBits) % kGranules;
  return word >= 4096 && (word >> 57U) == 0 &&
         ((allocated_granules[granule / 64].load(std::memory_order_relaxed) >> (granule % 64)) & 1U) != 0;
}

void note_allocated_range(events::Address address, std::uint64_t size) {
  const std::uint64_t first = address >> kGranuleBits, last = (address + size) >> kGranuleBits;
  for (std::uint64_t granule = first; granule <= last && granule - first < kGranules; ++granule) {
    std::atomic<std::uint64_t>& bits = allocated_granules[granule % kGranules / 64];
    const std::uint64_t bit = std::uint64_t{1} << (granule % 64);
    if ((bits.load(std::memory_order_relaxed) & bit) == 0) bits |= bit;
  }
}

void log_allocated(const events::Allocated& allocated) {
  note_allocated_range(allocated.address, allocated.size);
  const std::lock_guard lock(recorder_mutex());
  // A mapping lies in a reservation, and the other two can go without a call that names their address.
  if (allocated.kind != events::MemoryKind::kMapping && allocated.kind != events::MemoryKind::kGlobal &&
      allocated.kind != events::MemoryKind::kRegistered)
    process_state<LiveAllocations>().sizes[allocated.address] = allocated.size;
  locked::log(allocated);
}

void log_released(const events::Released& released) {
  const std::lock_guard lock(recorder_mutex());
  if (released.kind != events::MemoryKind::kMapping) process_state<LiveAllocations>().sizes.erase(released.address);
  locked::log(released);
}

bool locked::is_in_live_allocation(events::Address address) {
  const auto& sizes = process_state<LiveAllocations>().sizes;
  const auto below = sizes.lower_bound(address);
  return below != sizes.end() && address - below->first < below->second;
}

void locked::forget_live_allocations() { process_state<LiveAllocations>().sizes.clear(); }

}  // namespace graphlint::recorder
