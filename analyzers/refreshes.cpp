#include "analyzers/refreshes.h"

#include <algorithm>

namespace graphlint::analyzers {

// Sources and targets come in the same order.
void Refreshes::note_copy(const model::Action& copy) {
  constexpr std::size_t kMostPending = 64;
  const auto is_source = [](const model::Use& use) { return use.is_exact() && use.access == model::Access::kRead; };
  auto source = copy.uses.begin();
  for (const model::Use& target : copy.uses) {
    if (!target.is_exact() || target.access != model::Access::kWrite) continue;
    source = std::find_if(source, copy.uses.end(), is_source);
    if (source == copy.uses.end()) return;
    const std::uint64_t bytes = target.region.width * target.region.height * target.region.depth;
    if (bytes >= smallest_ && target.allocation && !target.allocation->is_host()) {
      if (pending_.size() == kMostPending) pending_.erase(std::ranges::min_element(pending_, {}, &Refresh::bytes));
      pending_.push_back({copy.worker(), source->allocation, target.allocation, source->region.address, bytes});
    }
    ++source;
  }
}

std::vector<Refresh> Refreshes::take(const model::Launch& launch) {
  constexpr std::uint64_t kMostLaunchesAhead = 8;
  std::vector<Refresh> taken;
  const model::TouchesByAllocation& touches = launch.executable.summary().touches;
  std::erase_if(pending_, [&](Refresh& refresh) {
    const auto touched = touches.find(refresh.target);
    const auto reads = [](const model::GraphTouches::Entry& entry) {
      return entry.touch.access != model::Access::kWrite;
    };
    if (touched == touches.end() || std::ranges::none_of(touched->second->entries, reads))
      return ++refresh.launches_missed == kMostLaunchesAhead;
    return taken.push_back(refresh), true;
  });
  return taken;
}

}  // namespace graphlint::analyzers
