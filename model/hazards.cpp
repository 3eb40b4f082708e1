#include "model/hazards.h"

#include <algorithm>
#include <utility>

namespace graphlint::model {
namespace {

// Bounds the cost of one access. Going past it is reported as a blind spot if it could have mattered.
constexpr std::size_t kMostRemembered = 64;

AccessHistory& history_of(Allocation& allocation) {
  if (!allocation.history) allocation.history = std::make_unique<AccessHistory>();
  return *allocation.history;
}

bool same_touches(const GraphTouches& one, const GraphTouches& other) {
  return &one == &other || std::ranges::equal(one.entries, other.entries, [](const auto& first, const auto& second) {
    return first.touch.same_bytes_and_access(second.touch);
  });
}

template <class Visit>
void for_each_conflict(const GraphTouches& touches, const Touch& touch, Visit visit) {
  if (!touches.any_writes && !touch.may_write()) return;
  const Address lowest = touch.region.address - std::min(touch.region.address, touches.longest),
                end = end_of(touch.region);
  auto next = std::ranges::lower_bound(touches.entries, lowest, {},
                                       [](const auto& entry) { return entry.touch.region.address; });
  for (; next != touches.entries.end() && next->touch.region.address < end; ++next) {
    if (conflict(next->touch, touch)) visit(*next);
  }
}

}  // namespace

// An access stands in for an equal one that precedes it: whatever races with that one races with this one too.
template <class Entry, class IsCovered>
void Hazards::remember(AccessHistory& history, std::vector<Entry>& entries, Entry entry, const Clock& clock,
                       IsCovered is_covered) {
  std::erase_if(entries, [&](const Entry& old) {
    return (clock.knows(old.epoch) && is_covered(old)) || timeline_.has_finished(old.epoch);
  });
  if (entries.size() == kMostRemembered) {
    // The older half goes at once, so that a long run of accesses does not shift the list each time.
    const auto writes = [](const Entry& old) {
      if constexpr (std::is_same_v<Entry, AccessHistory::Eager>) {
        return old.touch.may_write();
      } else {
        return old.touches->any_writes;
      }
    };
    const auto kept = entries.begin() + kMostRemembered / 2;
    history.forgotten_write_ = std::any_of(entries.begin(), kept, writes) ||
                               (history.forgotten_write_ && !timeline_.has_finished(history.forgotten_));
    history.forgotten_ = std::prev(kept)->epoch;
    entries.erase(entries.begin(), kept);
  }

  entries.push_back(std::move(entry));
}

void Hazards::add_work(const Work& work, Epoch epoch, bool alone) {
  if (!alone) publish_all();
  for (const Use& use : work.uses) {
    if (!use.allocation || use.access == Access::kNone) continue;
    AccessHistory& history = history_of(*use.allocation);
    if (!alone && !history.launched_.empty())
      compare(*use.allocation, *work.stream, {use, work.worker, work.stream->name}, false);
    remember(history, history.eager_, {epoch, work.stream->name, use, work.worker}, work.stream->clock,
             [&use](const AccessHistory::Eager& old) { return old.touch.same_bytes_and_access(use); });
  }
}

void Hazards::add_launch(Executable& executable, const Stream& stream, bool alone) {
  if (!alone) {
    executable.last_launch.published = true;  // this launch stands in for its previous one
    publish_all();
    Conflict::Side side{
        {}, {}, stream.name, &executable.info(), executable.last_launch.call, executable.shared_from_this()};
    for (const auto& [allocation, touches] : executable.summary().touches) {
      if (!allocation->history) continue;
      for (const GraphTouches::Entry& entry : touches->entries) {
        side.touch = entry.touch;
        side.worker = entry.worker;
        compare(*allocation, stream, side, true);
      }
    }
  }
  if (!std::exchange(executable.last_launch.published, false)) return;
  if (unpublished_.size() >= next_sweep_) {
    std::erase_if(unpublished_,
                  [](const auto& entry) { return entry.expired() || entry.lock()->last_launch.published; });
    std::ranges::sort(unpublished_, {}, [](const auto& entry) { return entry.lock()->instantiated.serial; });
    const auto repeats = std::unique(unpublished_.begin(), unpublished_.end(),
                                     [](const auto& one, const auto& other) { return one.lock() == other.lock(); });
    unpublished_.erase(repeats, unpublished_.end());
    next_sweep_ = 2 * unpublished_.size() + kMostRemembered;
  }
  unpublished_.push_back(executable.weak_from_this());
}

void Hazards::publish(Executable& executable) {
  Executable::LastLaunch& launch = executable.last_launch;
  if (std::exchange(launch.published, true) || timeline_.has_finished(launch.epoch)) return;
  for (const auto& [allocation, touches] : executable.summary().touches) {
    AccessHistory& history = history_of(*allocation);
    remember(history, history.launched_,
             {launch.epoch, launch.stream, launch.call, executable.graph().info, executable.weak_from_this(), touches},
             launch.clock,
             [&touches = touches](const AccessHistory::Launched& old) { return same_touches(*old.touches, *touches); });
  }
}

void Hazards::publish_all() {
  for (const auto& entry : unpublished_) {
    if (const auto executable = entry.lock()) publish(*executable);
  }
  unpublished_.clear();
}

void Hazards::compare(const Allocation& allocation, const Stream& stream, const Conflict::Side& later,
                      bool with_eager) {
  const AccessHistory& history = *allocation.history;
  has_skipped_any_ |=
      (history.forgotten_write_ || later.touch.may_write()) && !timeline_.precedes(history.forgotten_, stream);
  for (const AccessHistory::Launched& launch : history.launched_) {
    if ((!launch.touches->any_writes && !later.touch.may_write()) || timeline_.precedes(launch.epoch, stream)) continue;
    for_each_conflict(*launch.touches, later.touch, [&](const GraphTouches::Entry& entry) {
      report_({allocation,
               {entry.touch, entry.worker, launch.stream, launch.graph.get(), launch.call, launch.executable.lock()},
               later});
    });
  }
  if (!with_eager) return;
  for (const AccessHistory::Eager& eager : history.eager_) {
    if (conflict(eager.touch, later.touch) && !timeline_.precedes(eager.epoch, stream)) {
      report_({allocation, {eager.touch, eager.worker, eager.stream}, later});
    }
  }
}

}  // namespace graphlint::model
