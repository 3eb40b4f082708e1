// Events, synchronisation and eager work.
#include <algorithm>

#include "model/process.h"

namespace graphlint::model {

void Process::on(const events::EventRecorded& recorded) {
  Event& event = events_[recorded.event];
  event.capture = recorded.capture;
  event.captured = recorded.capture != events::CaptureId::kNone;
  if (event.captured) {
    event.stream = timeline_.stream(recorded.stream, place_).name;
    const auto capture = captures_.find(recorded.capture);
    if (capture != captures_.end() && capture->second.forks.contains(event.stream))
      event.nodes_before = capture->second.forks[event.stream].nodes;
    return;
  }
  if (recorded.stream == events::StreamHandle::kNone) {
    event.clock = timeline_.after_everything();
  } else {
    event.clock = enter(recorded.stream).clock;
  }
}

void Process::on(const events::EventAwaited& awaited) {
  if (const auto capture = captures_.find(awaited.capture); capture != captures_.end())
    return note_captured_wait(capture->second, awaited);
  const auto event = events_.find(awaited.event);
  if (event == events_.end() || event->second.captured) return;
  if (awaited.stream == events::StreamHandle::kNone) return timeline_.make_everything_wait(event->second.clock);
  timeline_.wait(enter(awaited.stream), event->second.clock);
}

void Process::on(const events::EventDestroyed& destroyed) {
  const auto entry = events_.extract(destroyed.event);
  if (!entry || !entry.mapped().resource) return;
  entry.mapped().resource->released = call(destroyed.call);
  entry.mapped().resource->notify_users();
}

void Process::on(const events::Synchronized& synchronized) {
  if (synchronized.stream != events::StreamHandle::kNone)
    return timeline_.synchronize(enter(synchronized.stream).clock);
  if (synchronized.event == events::EventHandle::kNone) return timeline_.synchronize(synchronized.context);
  if (const auto event = events_.find(synchronized.event); event != events_.end())
    timeline_.synchronize(event->second.clock);
}

void Process::on(const events::KernelLaunched& launched) {
  constexpr std::size_t kMostWords = 4096;  // as many as fit in a kernel's arguments
  work_.worker = {NodeKind::kKernel, symbols_.find(launched.kernel), call(launched.call)};
  work_.uses.clear();
  if (work_.worker.kernel != nullptr) {
    const auto words = std::span(launched.words).first(std::min(launched.words.size(), kMostWords));
    bind_kernel(memory_, *work_.worker.kernel, words, Pageable::kIgnore, work_.uses);
  }
  run_work(enter(launched.stream));
}

void Process::on(const events::WorkIssued& issued) {
  work_.worker = {issued.kind, nullptr, call(issued.call)};
  work_.uses.clear();
  bind_regions(memory_, issued.regions, Pageable::kIgnore, work_.uses);
  Stream& stream = enter(issued.stream);
  if (issued.kind == NodeKind::kMemoryOperations || issued.kind == NodeKind::kSemaphoreWait)
    timeline_.wait_for_everything(stream);
  const Clock before = issued.synchronous_api ? stream.clock : Clock();
  run_work(stream);
  // A host function can tell the program that the stream has got this far, by means that no trace shows.
  if (issued.kind == NodeKind::kHost) timeline_.synchronize(stream.clock);
  if (issued.kind == NodeKind::kCopy || issued.kind == NodeKind::kMemset) wait_as_copy_does(issued, stream, before);
}

Stream& Process::enter(events::StreamHandle handle) {
  Stream& stream = timeline_.stream(handle, place_);
  timeline_.enter(stream);
  return stream;
}

void Process::run_work(Stream& stream) {
  work_.stream = &stream;
  work_.thread = place_.thread;
  work_.explained = false;
  notify_interested(work_observers_, &Observer::on_work, work_);
  const bool alone = timeline_.everything_precedes(stream);
  const Epoch epoch = timeline_.add_work(stream);
  if (!work_.explained) hazards_.add_work(work_, epoch, alone);
  if (work_.worker.kind == NodeKind::kFree) return;
  if (last_eager_work_.size() <= epoch.slot) last_eager_work_.resize(epoch.slot + 1);
  last_eager_work_[epoch.slot] = epoch;
}

// As CUDA documents it. The surprise is a synchronous copy from pageable memory, which returns once it is staged.
void Process::wait_as_copy_does(const events::WorkIssued& issued, Stream& stream, const Clock& before) {
  bool to_pageable = false, from_pageable = false, touches_pinned = false;
  for (const Use& use : work_.uses) {
    const bool is_pageable = !use.allocation && use.region.space != Region::Space::kDevice;
    (use.access == Access::kWrite ? to_pageable : from_pageable) |= is_pageable && issued.kind == NodeKind::kCopy;
    touches_pinned |= use.allocation && (use.allocation->is_host() || use.allocation->kind == MemoryKind::kManaged);
  }
  if (to_pageable || (issued.synchronous_api && touches_pinned)) return timeline_.synchronize(stream.clock);
  if (issued.synchronous_api && from_pageable) timeline_.synchronize(before);
}

}  // namespace graphlint::model
