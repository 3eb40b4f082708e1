// Finds accesses that nothing orders, where at least one of the two belongs to a graph launch.
#pragma once

#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "model/executable.h"
#include "model/timeline.h"

namespace graphlint::model {

// Work that runs at once, outside any graph.
struct Work {
  Worker worker;
  const Stream* stream = nullptr;
  events::ThreadId thread{};
  std::vector<Use> uses;
  bool explained = false;  // a finding covers it, and so its races too
};

struct Conflict {
  struct Side {
    Touch touch;
    Worker worker;
    StreamName stream;
    const GraphInfo* graph = nullptr;  // the rest is set for a launch only
    Call launch;
    std::shared_ptr<Executable> executable;  // null if it has been destroyed
  };
  const Allocation& allocation;
  Side earlier, later;
};

// The accesses to one allocation that a later one could still race with.
class AccessHistory {
  friend class Hazards;

  struct Eager {
    Epoch epoch;
    StreamName stream;
    Touch touch;
    Worker worker;
  };
  struct Launched {
    Epoch epoch;
    StreamName stream;
    Call call;
    std::shared_ptr<const GraphInfo> graph;
    std::weak_ptr<Executable> executable;
    std::shared_ptr<const GraphTouches> touches;
  };

  std::vector<Eager> eager_;
  std::vector<Launched> launched_;

  // Executables that have met every access here, and whose launches are left out until another comes. Either one
  // that writes, or any number that only read.
  using Watchers = std::unordered_map<Executable*, std::shared_ptr<const GraphTouches>>;
  std::unique_ptr<Watchers> watchers_;

  std::uint64_t latest_serial_ = 0;
  Epoch forgotten_;  // the latest access that had to make room
  bool forgotten_write_ = false;
};

// A launch costs time only for the buffers that other work has touched since the previous one. An executable's
// launches run in turn, so what preceded one precedes the next, and what raced with it has been reported.
class Hazards {
 public:
  Hazards(Timeline& timeline, std::function<void(const Conflict&)> report)
      : timeline_(timeline), report_(std::move(report)) {}

  // `alone` says that all earlier work precedes it, so that there is nothing to compare.
  void add_work(const Work& work, Epoch epoch, bool alone);
  void add_launch(Executable& executable, const Stream& stream, bool alone);

  // Enters an executable's last launch into the histories that it does not watch. That is put off until work overlaps.
  void publish(Executable& executable);

  // The last launch keeps what was dropped, and the next one brings what was added.
  void revise(Executable& executable, const TouchesByAllocation& dropped, const TouchesByAllocation& added);

  [[nodiscard]] bool has_skipped_any() const { return has_skipped_any_; }

 private:
  void publish_later(Executable& executable);
  void publish_all();
  AccessHistory& open_history(const AllocationRef& allocation, bool to_write);
  void enter(AccessHistory& history, Executable& executable, const std::shared_ptr<const GraphTouches>& touches);
  static void watch(AccessHistory& history, Executable& executable, std::shared_ptr<const GraphTouches> touches);
  void compare(const Allocation& allocation, const Stream& stream, const Conflict::Side& later, bool with_eager);
  template <class Entry, class IsCovered>
  void remember(AccessHistory& history, std::vector<Entry>& entries, Entry entry, const Clock& clock,
                IsCovered is_covered);

  Timeline& timeline_;
  std::function<void(const Conflict&)> report_;
  std::vector<std::weak_ptr<Executable>> unpublished_;
  std::size_t next_sweep_ = 0;
  bool has_skipped_any_ = false;
};

}  // namespace graphlint::model
