#include "model/reused_blocks.h"

#include <algorithm>
#include <utility>

namespace graphlint::model {
namespace {

bool takes_place_of(const Allocation& block, const Allocation& old) {
  return block.parent == old.parent && block.kind == MemoryKind::kBlock && old.released &&
         old.released->serial <= block.made.serial && block.begin < old.end() && old.begin < block.end();
}

}  // namespace

void ReusedBlocks::note_released(const AllocationRef& block) {
  const AccessHistory& history = *block->history;
  if (!history.launched.empty()) keep_launches(block);
  if (history.eager.empty() || timeline_.has_finished(history.eager.back().epoch)) return;
  AllocationRef& oldest = under_eager_work_[released_count_++ % under_eager_work_.size()];
  if (oldest) forgotten_ = oldest->history->eager.back().epoch;
  oldest = block;
}

void ReusedBlocks::compare_with_launches(const Conflict::Side& later, const Stream& stream) {
  const Allocation& block = *later.allocation;
  auto next = under_launches_.lower_bound(block.begin - std::min(block.begin, largest_));
  while (next != under_launches_.end() && next->first < block.end()) {
    auto& [old, launches] = next->second;
    std::erase_if(launches, [this](const auto& launch) { return timeline_.has_finished(launch.epoch); });
    for (const AccessHistory::Launched& launch : launches) {
      if (!takes_place_of(block, *old) || timeline_.precedes(launch.epoch, stream)) continue;
      for (const GraphTouches::Entry& entry : launch.touches->entries) {
        if (conflict(entry.touch, *old, later.touch, block))
          report_({launch.side(*old, entry), later, entry.precedes_signal || timeline_.is_signalled(launch.epoch)});
      }
    }
    next = launches.empty() ? under_launches_.erase(next) : std::next(next);
  }
}

void ReusedBlocks::compare_with_eager_work(const TouchesByAllocation& touches, Conflict::Side later,
                                           const Stream& stream) {
  std::vector<std::pair<const Allocation*, const AccessHistory::Eager*>> unordered;
  for (const AllocationRef& old : under_eager_work_) {
    if (!old) continue;
    for (const AccessHistory::Eager& eager : old->history->eager) {
      if (!timeline_.precedes(eager.epoch, stream)) unordered.emplace_back(old.get(), &eager);
    }
  }
  for (const auto& [block, own] : touches) {
    if (block->kind != MemoryKind::kBlock || block->pool) continue;
    has_skipped_any_ |= !timeline_.precedes(forgotten_, stream);
    later.allocation = block.get();
    for (const auto& [old, eager] : unordered) {
      if (!takes_place_of(*block, *old)) continue;
      for (const GraphTouches::Entry& entry : own->entries) {
        later.touch = entry.touch;
        later.worker = entry.worker;
        if (conflict(eager->touch, *old, entry.touch, *block))
          report_({eager->side(*old), later, timeline_.is_signalled(eager->epoch)});
      }
    }
  }
}

void ReusedBlocks::keep_launches(const AllocationRef& block) {
  constexpr std::size_t kMostKept = 4096;
  const auto is_over = [this](const std::vector<AccessHistory::Launched>& launches) {
    return std::ranges::all_of(launches, [this](const auto& launch) { return timeline_.has_finished(launch.epoch); });
  };
  if (is_over(block->history->launched)) return;
  if (++next_sweep_ >= kMostKept / 2) {
    std::erase_if(under_launches_, [&](const auto& entry) { return is_over(entry.second.launches); });
    next_sweep_ = 0;
  }
  if (under_launches_.size() >= kMostKept) {
    has_skipped_any_ = true;
    under_launches_.clear();
  }
  largest_ = std::max(under_launches_.empty() ? 0 : largest_, block->size);
  under_launches_.emplace(block->begin, UnderLaunches{block, block->history->launched});
}

}  // namespace graphlint::model
