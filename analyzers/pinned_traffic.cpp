#include "analyzers/pinned_traffic.h"

#include <algorithm>

namespace graphlint::analyzers {
namespace {

model::Address outermost_begin(const model::Allocation& allocation) {
  return allocation.parent ? outermost_begin(*allocation.parent) : allocation.begin;
}

}  // namespace

bool can_talk_to_host(const model::Worker& worker, const model::Touch& touch, const model::Allocation& allocation) {
  const bool is_pinned = allocation.is_pinned();
  if (worker.kernel == nullptr || (!is_pinned && allocation.kind != model::MemoryKind::kManaged)) return false;
  if (is_pinned && touch.could_write()) return true;
  const model::Parameter* parameter = worker.kernel->parameter_at(touch.offset);
  return parameter != nullptr &&
         (parameter->type.find("volatile") != std::string::npos || parameter->type.find("atomic") != std::string::npos);
}

void PinnedTraffic::Activity::note(Moment moment) {
  serial = moment.serial;
  const auto own = std::ranges::find(latest, moment.epoch.slot, &model::Epoch::slot);
  (own != latest.end() ? *own : latest.emplace_back()) = moment.epoch;
}

void PinnedTraffic::note_write(const model::Allocation& allocation, const model::Region& region, Moment moment) {
  Writes& writes = writes_[outermost_begin(allocation)];
  writes.note(moment);
  writes.begin = std::min(writes.begin, region.address);
  writes.end = std::max(writes.end, model::end_of(region));
}

template <class Test>
bool PinnedTraffic::any_activity(const model::Allocation& allocation, const model::Region& region, Test test) const {
  const auto writes = writes_.find(outermost_begin(allocation));
  return test(talk_) || (writes != writes_.end() && writes->second.begin < model::end_of(region) &&
                         region.address < writes->second.end && test(writes->second));
}

bool PinnedTraffic::is_pending(const model::Allocation& allocation, const model::Region& region,
                               const model::Timeline& timeline) const {
  return any_activity(allocation, region, [&timeline](const Activity& activity) {
    return std::ranges::any_of(activity.latest, [&](model::Epoch epoch) { return !timeline.has_finished(epoch); });
  });
}

bool PinnedTraffic::has_come_since(const model::Allocation& allocation, const model::Region& region,
                                   std::uint64_t serial) const {
  return any_activity(allocation, region, [serial](const Activity& activity) { return activity.serial >= serial; });
}

}  // namespace graphlint::analyzers
