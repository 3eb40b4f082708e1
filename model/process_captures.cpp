// Captures, their forks, and the exceptions that leave them.
#include <boost/range/adaptor/reversed.hpp>

#include "model/process.h"
#include "trace/error.h"

namespace graphlint::model {

void Process::on(const events::CaptureBegan& began) {
  constexpr std::size_t kMostOpen = 4096;
  if (captures_.size() >= kMostOpen) throw DamagedTrace("it has more than the limit of 4,096 captures open at once");
  Capture& capture = captures_[began.capture] = {.number = CaptureNumber{++capture_count_},
                                                 .began = call(began.call),
                                                 .thread = place_.thread,
                                                 .mode = began.mode,
                                                 .stream = timeline_.stream(began.stream, place_).name,
                                                 .graph_handle = began.graph};
  GraphStore::Entry* entry = began.into_existing_graph ? graphs_.find(began.graph) : nullptr;
  capture.owns_graph = entry == nullptr;
  if (entry == nullptr) {
    entry = &graphs_.create(began.graph, new_graph(GraphInfo::Origin::kCaptured, capture.began));
    entry->graph->info->capture = capture.number;
    if (const std::string* range = symbols_.find(began.range)) entry->graph->info->name = *range;
  }
  capture.graph = entry->outermost().graph;
}

void Process::on(const events::CaptureEnded& ended) { close_capture(ended.capture, Capture::Ending::kEnded); }

void Process::on(const events::ExceptionThrown& thrown) {
  const Call made = call(thrown.call);
  for (auto& [id, capture] : captures_) {
    if (capture.thread == place_.thread) capture.latest_throw = made;
  }
}

void Process::on(const events::ExceptionReached& reached) {
  const Stack* stack = symbols_.find(reached.stack);
  for (auto& [id, capture] : captures_) {
    if (stack != nullptr && capture.thread == place_.thread && capture.latest_throw && !capture.is_broken() &&
        is_at_or_above(*stack, capture.began)) {
      capture.left_by = capture.latest_throw;
    }
  }
}

// Only to say which fork was left hanging once the driver has said that one was.
void Process::note_captured_wait(Capture& capture, const events::EventAwaited& awaited) {
  const StreamName waiter = timeline_.stream(awaited.stream, place_).name;
  const Call made = call(awaited.call);
  const Event& event = events_[awaited.event];
  const auto source = capture.forks.find(event.stream);
  const bool from_fork = event.capture == awaited.capture && event.stream != waiter && source != capture.forks.end();
  const bool is_new_fork = waiter != capture.stream && !capture.forks.contains(waiter);
  if (from_fork && !is_new_fork && source->second.nodes == event.nodes_before) source->second.joined = true;
  if (waiter == capture.stream) return;
  Capture::Fork& fork = capture.forks[waiter];
  if (is_new_fork || fork.joined) fork.call = made;
  fork.joined = false;
}

void Process::close_capture(events::CaptureId id, Capture::Ending ending) {
  auto closed = captures_.extract(id);
  if (!closed) return;
  Capture& capture = closed.mapped();
  capture.ending = ending;
  for (const auto& taken : capture.blocks) {
    if (const AllocationRef block = taken.lock()) block->outlived_capture = !block->released;
  }
  if (capture.graph->info) notify(&Observer::on_capture_closed, capture);

  GraphStore::Entry* entry = graphs_.find(capture.graph_handle);
  if (entry == nullptr) return;
  Leases& leases = entry->outermost().leases;
  leases.insert(leases.end(), capture.leases.begin(), capture.leases.end());
  if (ending == Capture::Ending::kFailed && capture.owns_graph && entry->owner == nullptr) retire(*entry);
}

Capture* Process::capture_of_this_thread() {
  for (auto& [id, capture] : boost::adaptors::reverse(captures_)) {
    if (capture.thread == place_.thread) return &capture;
  }
  return nullptr;
}

Capture* Process::capture_of_stream(StreamName stream) {
  for (auto& [id, capture] : boost::adaptors::reverse(captures_)) {
    if (capture.stream == stream || capture.forks.contains(stream)) return &capture;
  }
  return nullptr;
}

}  // namespace graphlint::model
