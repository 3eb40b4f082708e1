#include "recorder/driver/allocations.h"

#include <array>
#include <atomic>
#include <functional>
#include <map>

#include "recorder/core/log.h"
#include "recorder/driver/listeners.h"
#include "recorder/driver/pinned_memory.h"

namespace graphlint::recorder {
namespace {

// One bit for each GiB of the address space, folded.
constexpr unsigned kGranuleBits = 30;
constexpr std::size_t kGranules = std::size_t{1} << 17;
constinit std::array<std::atomic<std::uint64_t>, kGranules / 64> allocated_granules{};

struct LiveAllocations {
  std::map<events::Address, LiveAllocation, std::greater<>> by_address;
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

void log_allocated(const events::Allocated& allocated, Freeing freeing) {
  using enum events::MemoryKind;
  note_allocated_range(allocated.address, allocated.size);
  listeners::on_memory(allocated);
  const std::lock_guard lock(recorder_mutex());
  // A mapping lies in a reservation, and the other two can go without a call that names their address.
  if (allocated.kind != kMapping && allocated.kind != kGlobal && allocated.kind != kRegistered) {
    const bool waits = freeing == Freeing::kWaits;
    const auto [entry, is_new] = process_state<LiveAllocations>().by_address.try_emplace(allocated.address);
    const std::uint32_t opens = !is_new && allocated.kind == kImported ? entry->second.opens + 1 : 1;
    entry->second = {allocated.size, waits ? this_thread().context : events::ContextId::kNone, opens, waits};
  }
  locked::log(allocated);
}

std::optional<LiveAllocation> log_released(const events::Released& released) {
  listeners::on_memory(released);
  const std::lock_guard lock(recorder_mutex());
  locked::log(released);
  locked::forget_pinned(released.address);
  auto& live = process_state<LiveAllocations>().by_address;
  const auto entry = live.find(released.address);
  if (released.kind == events::MemoryKind::kMapping || entry == live.end()) return std::nullopt;
  const LiveAllocation before = entry->second;
  if (--entry->second.opens == 0) live.erase(entry);
  return before;
}

void restore_allocation(events::Address address, const LiveAllocation& allocation) {
  const std::lock_guard lock(recorder_mutex());
  const auto [entry, is_new] = process_state<LiveAllocations>().by_address.try_emplace(address, allocation);
  entry->second.opens = is_new ? 1 : entry->second.opens + 1;
}

bool locked::is_in_live_allocation(events::Address address) {
  const auto& live = process_state<LiveAllocations>().by_address;
  const auto below = live.lower_bound(address);
  return below != live.end() && address - below->first < below->second.size;
}

// Memory of no one context may or may not go with it. Forgetting that too costs only a question to the driver.
void locked::forget_allocations_of(events::ContextId context) {
  std::erase_if(process_state<LiveAllocations>().by_address, [context](const auto& entry) {
    return entry.second.context == context || entry.second.context == events::ContextId::kNone;
  });
}

}  // namespace graphlint::recorder
