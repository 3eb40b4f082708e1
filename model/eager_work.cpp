#include "model/eager_work.h"

#include <algorithm>

#include "model/edit.h"

namespace graphlint::model {

void EagerWork::on(const events::WorkIssued& issued) {
  const Action& action = actions_.eager(issued);
  Timeline& timeline = streams_.timeline();
  Stream& stream = streams_.enter(issued.stream);
  if (action.waits_for_the_unseen()) timeline.wait_for_everything(stream);
  const Clock before = issued.synchronous_api ? stream.clock : Clock();
  run(action, stream);
  if (action.kind == NodeKind::kCopy || action.kind == NodeKind::kMemset)
    return wait_as_copy_does(action, issued.synchronous_api, stream, before);
  // Telling the program that the stream has got this far is what an eager host function is for.
  if (action.kind == NodeKind::kHost) return timeline.synchronize(stream.clock);
  if (action.can_signal()) timeline.signal(stream.clock);
}

// A stream-ordered free is work like any other, and must come after the work that uses the memory.
void EagerWork::on(const events::Released& released) {
  if (released.stream == events::StreamHandle::kNone) return;
  const AllocationRef& freed = memory_.find_outermost(released.address);
  if (freed && freed->begin == released.address)
    run(actions_.eager_free(freed, calls_.resolve(released.call)), streams_.enter(released.stream));
}

bool EagerWork::is_pending() const {
  return !std::ranges::all_of(
      latest_, [this](Epoch epoch) { return streams_.timeline().has_finished(epoch); }, &Latest::any);
}

bool EagerWork::can_overlap(const Executable::LastLaunch& launch) const {
  return !std::ranges::all_of(
      latest_,
      [&](Epoch epoch) {
        return streams_.timeline().has_finished(epoch) || launch.clock.knows(epoch) || epoch.slot == launch.epoch.slot;
      },
      &Latest::of_program);
}

void EagerWork::run(const Action& action, Stream& stream) {
  const Work work{action, stream, calls_.thread()};
  observers_.notify_work(work);
  for (const Use& use : action.uses) {
    if (use.allocation && use.access > Access::kRead)
      edit(use.allocation).last_filled = {action.call.stack, action.call.serial};
  }
  const bool alone = streams_.timeline().everything_precedes(stream);
  const Epoch epoch = streams_.timeline().add_work(stream);
  hazards_.add_work(work, epoch, alone);
  if (action.kind == NodeKind::kFree) return;
  if (latest_.size() <= epoch.slot) latest_.resize(epoch.slot + 1);
  latest_[epoch.slot].any = epoch;
  const Allocation* only = action.uses.size() == 1 ? action.uses.front().allocation.get() : nullptr;
  if (only == nullptr || !only->made.has(&Stack::in_graph_machinery)) latest_[epoch.slot].of_program = epoch;
}

// As CUDA documents it. The surprise is a synchronous copy from pageable memory, which returns once it is staged.
void EagerWork::wait_as_copy_does(const Action& copy, bool is_synchronous, const Stream& stream, const Clock& before) {
  bool to_pageable = false, from_pageable = false, touches_pinned = false;
  for (const Use& use : copy.uses) {
    const bool is_pageable = !use.allocation && use.region.space != Region::Space::kDevice;
    (use.access == Access::kWrite ? to_pageable : from_pageable) |= is_pageable && copy.kind == NodeKind::kCopy;
    touches_pinned |=
        is_synchronous && use.allocation && (use.allocation->is_host() || use.allocation->kind == MemoryKind::kManaged);
  }
  if (to_pageable || touches_pinned) return streams_.timeline().synchronize(stream.clock);
  if (is_synchronous && from_pageable) streams_.timeline().synchronize(before);
}

}  // namespace graphlint::model
