#include "model/captures.h"

#include <algorithm>

#include "trace/error.h"

namespace graphlint::model {
namespace {

using CaptureStatus = events::CallFailed::CaptureState::Status;

bool is_capture_error(events::Result result) {
  return result >= events::Result::kCaptureUnsupported && result <= events::Result::kCaptureWrongThread;
}

template <class Matches>
Capture* latest_capture(std::map<events::CaptureId, Capture>& open, Matches matches) {
  const auto found = std::find_if(open.rbegin(), open.rend(), [&](const auto& entry) { return matches(entry.second); });
  return found != open.rend() ? &found->second : nullptr;
}

}  // namespace

void Captures::on(const events::CaptureBegan& began) {
  constexpr std::size_t kMostOpen = 4096;
  if (open_.size() >= kMostOpen) throw DamagedTrace("it has more than the limit of 4,096 captures open at once");
  Capture& capture = open_[began.capture] = {.number = CaptureNumber{++count_},
                                             .began = calls_.resolve(began.call),
                                             .thread = calls_.thread(),
                                             .mode = began.mode,
                                             .stream = streams_.name_of(began.stream),
                                             .graph_handle = began.graph};
  capture.graph = graphs_.begin_capture(capture, began);
}

void Captures::on(const events::NodeAdded& added) {
  if (added.stream == events::StreamHandle::kNone) return;
  const StreamName stream = streams_.name_of(added.stream);
  Capture* capture = of_stream(stream);
  if (capture == nullptr) return;
  capture->latest_node = calls_.resolve({}).serial;
  if (const auto fork = capture->forks.find(stream); fork != capture->forks.end()) {
    ++fork->second.nodes;
    fork->second.joined = false;
  }
}

void Captures::on(const events::EventRecorded& recorded) {
  Capture* capture = find(recorded.capture);
  if (capture == nullptr) return;
  if (const auto fork = capture->forks.find(streams_.name_of(recorded.stream)); fork != capture->forks.end())
    capture->nodes_before[recorded.event] = fork->second.nodes;
}

// Only to say which fork was left hanging once the driver has said that one was.
void Captures::on(const events::EventAwaited& awaited) {
  Capture* capture = find(awaited.capture);
  if (capture == nullptr) return;
  const StreamName waiter = streams_.name_of(awaited.stream);
  const bool is_new_fork = waiter != capture->stream && !capture->forks.contains(waiter);
  if (const Streams::Event* event = streams_.find(awaited.event);
      event != nullptr && event->capture == awaited.capture && event->stream != waiter && !is_new_fork) {
    const auto source = capture->forks.find(event->stream);
    if (source != capture->forks.end() && source->second.nodes == capture->nodes_before[awaited.event])
      source->second.joined = true;
  }
  if (waiter == capture->stream) return;
  Capture::Fork& fork = capture->forks[waiter];
  if (is_new_fork || fork.joined) fork.call = calls_.resolve(awaited.call);
  fork.joined = false;
}

void Captures::on(const events::Allocated& /*allocated*/) {
  const AllocationRef& block = memory_.just_allocated();
  if (!block || block->kind != MemoryKind::kBlock) return;
  if (open_.empty()) return memory_.note_eager(block);

  // A backward pass allocates on threads of its own, for a capture that another thread began.
  Capture* capture = of_this_thread();
  if (capture == nullptr && block->made.has(&Stack::in_backward_pass)) capture = &open_.rbegin()->second;
  if (capture != nullptr) memory_.infer_pool(block);
  if (capture == nullptr && block->pool) capture = &open_.rbegin()->second;
  if (capture == nullptr) return;
  capture->blocks.push_back(block);
  if (!block->pool) return;

  const std::uint64_t live_bytes = block->pool->live_bytes;
  if (capture->leases.empty()) capture->pool_bytes_before = live_bytes - block->size;
  capture->peak_pool_bytes =
      std::max(capture->peak_pool_bytes, live_bytes - std::min(live_bytes, capture->pool_bytes_before));
  const std::shared_ptr<PoolLease> lease = Memory::reserve(block, capture->number);
  if (std::ranges::find(capture->leases, lease) == capture->leases.end()) capture->leases.push_back(lease);
}

void Captures::on(const events::HostTensorWritten& written) {
  const Operator* op = calls_.symbols().find(written.op);
  const Layout* layout = calls_.symbols().find(written.written.layout);
  if (op == nullptr || layout == nullptr || written.written.argument >= op->arguments.size())
    throw DamagedTrace("a write names no operator or no tensor");
  const auto is_on_device = [this](Address address) {
    const AllocationRef& allocation = memory_.find(address);
    return allocation && !allocation->is_host();
  };
  if (op->keeps_items || std::ranges::any_of(written.operands, is_on_device)) return;
  observers_.notify(&Observer::on_host_effect, HostEffect{calls_.resolve(written.call),
                                                          *op,
                                                          {written.written.address, layout, written.written.argument},
                                                          of_this_thread()});
}

void Captures::on(const events::ExceptionThrown& thrown) {
  for (auto& [id, capture] : open_) {
    if (capture.thread == calls_.thread()) capture.latest_throw = calls_.resolve(thrown.call);
  }
}

void Captures::on(const events::ExceptionReached& reached) {
  const Stack* stack = calls_.symbols().find(reached.stack);
  for (auto& [id, capture] : open_) {
    if (stack != nullptr && capture.thread == calls_.thread() && capture.latest_throw && !capture.is_broken() &&
        is_at_or_above(*stack, capture.began)) {
      // A program that carries on without its capture, as a test runner does, throws again for reasons of its own.
      if (!capture.is_cut_short() || is_under(*capture.latest_throw, capture.began))
        capture.left_by = capture.latest_throw;
    }
  }
}

void Captures::close_all(Capture::Ending ending) {
  while (!open_.empty()) close(open_.begin()->first, ending);
}

bool Captures::take(const events::CallFailed& failed, Failure& failure) {
  constexpr std::size_t kMostRefusals = 256;
  Capture* capture = to_blame(failed, failure);
  if (capture != nullptr) {
    failure.left_capture_valid = std::ranges::any_of(failed.captures, [&](const auto& state) {
      return state.status == CaptureStatus::kActive && find(state.capture) == capture;
    });
    const auto is_repeat = [&failure](const Failure& earlier) {
      return earlier.call.stack == failure.call.stack && earlier.result == failure.result;
    };
    const bool is_no_news = failure.left_capture_valid &&
                            (failed.role == events::CallRole::kQuery || capture->failures.size() >= kMostRefusals ||
                             std::ranges::any_of(capture->failures, is_repeat));
    if (!capture->is_broken() && !is_no_news) {
      capture->failures.push_back(failure);
      for (auto& [id, other] : open_) other.shares_a_fault |= &other != capture && !failure.left_capture_valid;
    }
  }
  for (const auto& state : failed.captures) {
    if (state.status == CaptureStatus::kOver) close(state.capture, Capture::Ending::kFailed);
  }
  return capture != nullptr;
}

bool Captures::is_capturing(events::ThreadId thread) const {
  return std::ranges::any_of(open_, [thread](const auto& entry) { return entry.second.thread == thread; });
}

void Captures::close(events::CaptureId id, Capture::Ending ending) {
  auto closed = open_.extract(id);
  if (!closed) return;
  Capture& capture = closed.mapped();
  capture.ending = ending;
  Memory::note_capture_ended(capture.blocks, capture.began);
  if (capture.graph->info) observers_.notify(&Observer::on_capture_closed, capture);
  graphs_.end_capture(capture);
}

Capture* Captures::find(events::CaptureId id) {
  const auto entry = open_.find(id);
  return entry != open_.end() ? &entry->second : nullptr;
}

Capture* Captures::of_this_thread() {
  return latest_capture(open_, [this](const Capture& capture) { return capture.thread == calls_.thread(); });
}

Capture* Captures::of_stream(StreamName stream) {
  return latest_capture(
      open_, [stream](const Capture& capture) { return capture.stream == stream || capture.forks.contains(stream); });
}

Capture* Captures::to_blame(const events::CallFailed& failed, const Failure& failure) {
  Capture* streams_own = of_stream(failure.stream);
  if (streams_own != nullptr && (failed.role != events::CallRole::kQuery || is_capture_error(failed.result)))
    return streams_own;
  for (const auto& state : failed.captures) {
    Capture* capture = find(state.capture);
    if (state.status != CaptureStatus::kActive && capture != nullptr && !capture->is_broken()) return capture;
  }
  if (open_.empty() || (!is_capture_error(failed.result) && failed.role != events::CallRole::kEndCapture))
    return nullptr;
  if (failure.on_captured_event) return find(streams_.find(failed.event)->capture);
  if (Capture* own = of_this_thread()) return own;
  Capture* global =
      latest_capture(open_, [](const Capture& capture) { return capture.mode == events::CaptureMode::kGlobal; });
  return global != nullptr ? global : &open_.rbegin()->second;
}

}  // namespace graphlint::model
