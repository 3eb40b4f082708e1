#include "model/hazards.h"

#include <algorithm>
#include <utility>

#include "model/edit.h"

namespace graphlint::model {
namespace {

// Bounds the cost of one access. Going past it is reported as a blind spot if it could have mattered.
constexpr std::size_t kMostRemembered = 64;

std::uint64_t last_serial(const std::weak_ptr<Executable>& entry) {
  const auto executable = entry.lock();
  return executable ? executable->last_launch.call.serial : 0;
}

bool same_touches(const GraphTouches& one, const GraphTouches& other) {
  return &one == &other || std::ranges::equal(one.entries, other.entries, [](const auto& first, const auto& second) {
    return first.touch.same_bytes_and_access(second.touch);
  });
}

template <class Visit>
void for_each_conflict(const GraphTouches& touches, const Touch& touch, const Allocation& allocation, Visit visit) {
  const Address lowest = touch.region.address - std::min(touch.region.address, touches.longest),
                end = end_of(touch.region);
  auto next = std::ranges::lower_bound(touches.entries, lowest, {},
                                       [](const auto& entry) { return entry.touch.region.address; });
  bool has_met_any = false;
  for (; next != touches.entries.end() && next->touch.region.address < end; ++next) {
    if (!conflict(next->touch, touch)) continue;
    has_met_any = true;
    visit(*next);
  }
  if (has_met_any) return;
  const auto sample = std::ranges::find_if(touches.samples, [&](std::size_t index) {
    return could_conflict(touches.entries[index].touch, touch, allocation);
  });
  if (sample != touches.samples.end()) visit(touches.entries[*sample]);
}

}  // namespace

// An access stands in for an equal one that precedes it: whatever races with that one races with this one too.
template <class Entry, class IsCovered>
void Hazards::make_room(AccessHistory& history, std::vector<Entry>& entries, const Clock& clock, IsCovered is_covered) {
  if (entries.empty()) return;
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
    history.forgotten_write = std::any_of(entries.begin(), kept, writes) ||
                              (history.forgotten_write && !timeline_.has_finished(history.forgotten));
    history.forgotten = std::prev(kept)->epoch;
    entries.erase(entries.begin(), kept);
  }
}

void Hazards::on(const events::Released& released) {
  const AllocationRef& block = memory_.just_released();
  if (released.kind != MemoryKind::kBlock || !block || block->is_kept_for_graphs()) return;
  if (block->has_users()) {
    publish_all();
    open_history(block, true);
  }
  if (block->history) reused_.note_released(block);
}

void Hazards::add_work(const Work& work, Epoch epoch, bool alone) {
  if (!alone && !unpublished_.empty()) publish_all();
  for (const Use& use : work.action.uses) add_use(work, use, epoch, alone);
  for (const Use& use : work.action.aliases) add_use(work, use, epoch, alone);
}

void Hazards::add_use(const Work& work, const Use& use, Epoch epoch, bool alone) {
  if (!use.allocation || use.access == Access::kNone) return;
  AccessHistory& history = open_history(use.allocation, use.could_write());
  history.latest_serial = work.action.call.serial;
  if (!alone && (!history.launched.empty() || reused_.has_launches()))
    compare(work.stream, {use.allocation.get(), use, work.action.worker(), work.stream.name}, false);
  if (history.eager.empty()) history.eager.reserve(2);  // a temporary is written and then read
  make_room(history, history.eager, work.stream.clock,
            [&use](const AccessHistory::Eager& old) { return old.touch.same_bytes_and_access(use); });
  history.eager.push_back({epoch, work.stream.name, use, work.action.worker()});
}

void Hazards::add_launch(Executable& executable, const TouchesByAllocation& added, const Stream& stream, bool alone) {
  if (alone) return publish_later(executable);
  executable.is_published = true;  // this launch stands in for its previous one
  publish_all();
  if (executable.unwatched.empty()) return;

  Conflict::Side side{.stream = stream.name,
                      .graph = &executable.info(),
                      .launch = executable.last_launch.call,
                      .executable = executable.shared_from_this()};
  if (!added.empty()) reused_.compare_with_eager_work(added, side, stream);
  for (auto& [allocation, touches] : std::exchange(executable.unwatched, {})) {
    AccessHistory& history = open_history(allocation, touches->any_writes);
    side.allocation = allocation.get();
    for (const GraphTouches::Entry& entry : touches->entries) {
      side.touch = entry.touch;
      side.worker = entry.worker;
      compare(stream, side, true);
    }
    watch(history, executable, std::move(touches));
  }
}

void Hazards::publish(Executable& executable) {
  const Executable::LastLaunch& launch = executable.last_launch;
  if (std::exchange(executable.is_published, true) || timeline_.has_finished(launch.epoch)) return;
  std::erase_if(executable.unwatched, [&](const auto& entry) {
    const auto& [allocation, touches] = entry;
    AccessHistory& history = open_history(allocation, touches->any_writes);
    // The launch was alone, so it has met everything but what came after it.
    const bool has_met_all = history.latest_serial <= launch.call.serial;
    has_met_all ? watch(history, executable, touches) : enter(history, executable, touches);
    return has_met_all;
  });
}

void Hazards::revise(Executable& executable, const TouchesByAllocation& dropped, const TouchesByAllocation& added) {
  for (const auto& [allocation, touches] : dropped) {
    if (executable.unwatched.erase(allocation) == 0) {
      edit(allocation).history->watchers->erase(&executable);
    } else if (executable.is_published) {
      continue;
    }
    if (!timeline_.has_finished(executable.last_launch.epoch))
      enter(open_history(allocation, touches->any_writes), executable, touches);
  }
  executable.unwatched.insert(added.begin(), added.end());
}

void Hazards::publish_later(Executable& executable) {
  if (!std::exchange(executable.is_published, false)) return;
  if (unpublished_.size() >= next_sweep_) {
    std::erase_if(unpublished_, [](const auto& entry) { return entry.expired() || entry.lock()->is_published; });
    std::ranges::sort(unpublished_, {}, last_serial);
    const auto repeats = std::unique(unpublished_.begin(), unpublished_.end(),
                                     [](const auto& one, const auto& other) { return one.lock() == other.lock(); });
    unpublished_.erase(repeats, unpublished_.end());
    next_sweep_ = 2 * unpublished_.size() + kMostRemembered;
  }
  unpublished_.push_back(executable.weak_from_this());
}

void Hazards::publish_all() {
  if (unpublished_.size() > 1) std::ranges::sort(unpublished_, {}, last_serial);
  for (const auto& entry : unpublished_) {
    if (const auto executable = entry.lock()) publish(*executable);
  }
  unpublished_.clear();
}

// For an access that is about to be compared or entered. The watchers that it could conflict with stop watching.
AccessHistory& Hazards::open_history(const AllocationRef& allocation, bool to_write) {
  if (!allocation->history) edit(allocation).history = std::make_unique<AccessHistory>();
  AccessHistory& history = *edit(allocation).history;
  AccessHistory::Watchers* watchers = history.watchers.get();
  if (watchers == nullptr || watchers->empty() || !(to_write || watchers->begin()->second->any_writes)) return history;
  std::vector<std::pair<Executable*, std::shared_ptr<const GraphTouches>>> leaving(watchers->begin(), watchers->end());
  history.watchers = nullptr;
  std::ranges::sort(leaving, {}, [](const auto& watcher) { return watcher.first->last_launch.call.serial; });
  for (const auto& [executable, touches] : leaving) {
    enter(history, *executable, touches);
    executable->unwatched.emplace(allocation, touches);
  }
  return history;
}

void Hazards::enter(AccessHistory& history, Executable& executable,
                    const std::shared_ptr<const GraphTouches>& touches) {
  const Executable::LastLaunch& launch = executable.last_launch;
  if (timeline_.has_finished(launch.epoch)) return;
  history.latest_serial = std::max(history.latest_serial, launch.call.serial);
  make_room(history, history.launched, launch.clock,
            [&touches](const AccessHistory::Launched& old) { return same_touches(*old.touches, *touches); });
  history.launched.push_back(
      {launch.epoch, launch.stream, launch.call, executable.graph().info, executable.weak_from_this(), touches});
}

void Hazards::watch(AccessHistory& history, Executable& executable, std::shared_ptr<const GraphTouches> touches) {
  if (!history.watchers) history.watchers = std::make_unique<AccessHistory::Watchers>();
  history.watchers->emplace(&executable, std::move(touches));
}

void Hazards::compare(const Stream& stream, const Conflict::Side& later, bool with_eager) {
  if (reused_.has_launches()) reused_.compare_with_launches(later, stream);
  const Allocation& allocation = *later.allocation;
  const AccessHistory& history = *allocation.history;
  has_skipped_any_ |= (with_eager || !history.launched.empty()) &&
                      (history.forgotten_write || later.touch.may_write()) &&
                      !timeline_.precedes(history.forgotten, stream);
  for (const AccessHistory::Launched& launch : history.launched) {
    if ((!launch.touches->any_writes && !later.touch.could_write()) || timeline_.precedes(launch.epoch, stream))
      continue;
    for_each_conflict(*launch.touches, later.touch, allocation, [&](const GraphTouches::Entry& entry) {
      report_({launch.side(allocation, entry), later, entry.precedes_signal || timeline_.is_signalled(launch.epoch)});
    });
  }
  if (!with_eager) return;
  for (const AccessHistory::Eager& eager : history.eager) {
    if (!timeline_.precedes(eager.epoch, stream) &&
        (conflict(eager.touch, later.touch) || could_conflict(eager.touch, later.touch, allocation)))
      report_({eager.side(allocation), later, timeline_.is_signalled(eager.epoch)});
  }
}

}  // namespace graphlint::model
