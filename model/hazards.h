// Finds accesses that nothing orders, where at least one of the two belongs to a graph launch.
#pragma once

#include <memory>
#include <vector>

#include "model/memory.h"
#include "model/observers.h"
#include "model/reused_blocks.h"

namespace graphlint::model {

// A launch costs time only for the buffers that other work has touched since the previous one. An executable's
// launches run in turn, so what preceded one precedes the next, and what raced with it has been reported.
class Hazards {
 public:
  Hazards(const Timeline& timeline, const Memory& memory, Observers& observers)
      : timeline_(timeline),
        memory_(memory),
        report_([&observers](const Conflict& conflict) { observers.notify(&Observer::on_conflict, conflict); }) {}

  void on(const events::Released& released);

  // `alone` says that all earlier work precedes it, so that there is nothing to compare.
  void add_work(const Work& work, Epoch epoch, bool alone);
  void add_launch(Executable& executable, const TouchesByAllocation& added, const Stream& stream, bool alone);

  // Enters an executable's last launch into the histories that it does not watch. That is put off until work overlaps.
  void publish(Executable& executable);

  // The last launch keeps what was dropped, and the next one brings what was added.
  void revise(Executable& executable, const TouchesByAllocation& dropped, const TouchesByAllocation& added);

  [[nodiscard]] bool has_skipped_any() const { return has_skipped_any_ || reused_.has_skipped_any(); }

 private:
  void add_use(const Work& work, const Use& use, Epoch epoch, bool alone);
  void publish_later(Executable& executable);
  void publish_all();
  AccessHistory& open_history(const AllocationRef& allocation, bool to_write);
  void enter(AccessHistory& history, Executable& executable, const std::shared_ptr<const GraphTouches>& touches);
  static void watch(AccessHistory& history, Executable& executable, std::shared_ptr<const GraphTouches> touches);
  void compare(const Stream& stream, const Conflict::Side& later, bool with_eager);

  template <class Entry, class IsCovered>
  void make_room(AccessHistory& history, std::vector<Entry>& entries, const Clock& clock, IsCovered is_covered);

  const Timeline& timeline_;
  const Memory& memory_;
  ReusedBlocks::Report report_;
  ReusedBlocks reused_{timeline_, report_};
  std::vector<std::weak_ptr<Executable>> unpublished_;
  std::size_t next_sweep_ = 0;
  bool has_skipped_any_ = false;
};

}  // namespace graphlint::model
