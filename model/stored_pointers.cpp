#include "model/stored_pointers.h"

#include <algorithm>

#include "model/memory.h"

namespace graphlint::model {
namespace {

// Null unless the kernel touched some of it that none of its arguments leads to.
const Use* stray_use_of(const MeasuredAction& kernel, const Allocation& buffer) {
  const auto found = std::ranges::find_if(kernel.uses(), [&buffer](const Use& use) {
    return !use.has_argument() && overlap(use.region, Region{buffer.begin, buffer.size});
  });
  return found != kernel.uses().end() ? &*found : nullptr;
}

}  // namespace

void StoredPointers::note_release(const AllocationRef& allocation) {
  constexpr std::size_t kMostKept = 1 << 14;
  if (!allocation || allocation->graph_memory || allocation->is_host()) return;
  last_writes_.erase(allocation->number);
  if (released_.size() == kMostKept) released_.pop_back();
  released_.push_front(allocation);
}

void StoredPointers::note_writes(const Action& action, const Call& call) {
  for (const Use& use : action.uses) {
    if (use.allocation && !use.allocation->released && use.could_write()) last_writes_[use.allocation->number] = call;
  }
}

AllocationRef StoredPointers::last_released_at(Address address, std::uint64_t made_before) const {
  const auto found = std::ranges::find_if(
      released_, [&](const AllocationRef& old) { return old->contains(address) && old->made.serial < made_before; });
  return found != released_.end() ? *found : nullptr;
}

std::vector<DanglingPointer> StoredPointers::find_dangling(const MeasuredAction& kernel, bool has_faulted,
                                                           bool are_launches_known) const {
  constexpr std::size_t kMostSearches = 256;
  std::vector<DanglingPointer> dangling;
  std::size_t searches = 0;
  for (const auto [from, value] : kernel.addresses) {
    const AllocationRef &table = memory_.find(from), &owner = memory_.find(value);
    const auto write = table ? last_writes_.find(table->number) : last_writes_.end();
    const bool is_dated = write != last_writes_.end() && !table->is_host() && table->kind != MemoryKind::kManaged &&
                          table->kind != MemoryKind::kImported && (are_launches_known || !table->is_written_by_launch);
    const std::uint64_t written = is_dated ? write->second.serial : UINT64_MAX;
    const bool is_vacant = !owner || owner->segment;
    if ((!is_vacant && owner->made.serial < written) || ++searches > kMostSearches) continue;

    const AllocationRef meant = last_released_at(value, is_vacant ? UINT64_MAX : written);
    if (!meant || (!is_vacant && meant->released->serial < written)) continue;
    const Use* followed = stray_use_of(kernel, *meant);
    if (followed == nullptr && !(has_faulted && !owner)) continue;
    const Use use{{.region = {value, 1},
                   .access = followed != nullptr ? followed->access : Access::kUnknown,
                   .certainty = followed != nullptr ? Certainty::kMeasured : Certainty::kArgument,
                   .offset = Touch::kNoOffset},
                  meant};
    if (loss_of(use)) dangling.push_back({use, table, is_dated ? write->second : Call{}});
  }
  return dangling;
}

}  // namespace graphlint::model
