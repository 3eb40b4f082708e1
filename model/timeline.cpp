#include "model/timeline.h"

#include <utility>

#include "trace/error.h"

namespace graphlint::model {

using Kind = StreamName::Kind;

std::string StreamName::text() const {
  switch (kind) {
    case Kind::kLegacy:
      return "the legacy default stream";
    case Kind::kPerThread:
      return "per-thread stream " + std::to_string(number);
    case Kind::kCreated:
      return "stream " + std::to_string(number);
    default:
      return "no stream";
  }
}

void Timeline::create(const events::StreamCreated& created) {
  destroy(created.stream);
  created_[created.stream] = &add_stream(Kind::kCreated, created.context, !created.non_blocking);
}

void Timeline::destroy(events::StreamHandle handle) {
  latest_ = {};
  if (const auto entry = created_.extract(handle)) retired_.push_back(entry.mapped());
}

void Timeline::end_thread(events::ThreadId thread) {
  auto own = per_thread_.lower_bound({thread, {}});
  for (; own != per_thread_.end() && own->first.first == thread; own = per_thread_.erase(own))
    retired_.push_back(own->second);
}

Stream& Timeline::look_up(events::StreamHandle handle, Place place) {
  if (handle == events::StreamHandle::kLegacy || handle == events::StreamHandle::kNone) {
    if (context(place.context).legacy == nullptr)
      context(place.context).legacy = &add_stream(Kind::kLegacy, place.context, false);
    return *context(place.context).legacy;
  }

  const bool per_thread = handle == events::StreamHandle::kPerThread;
  Stream*& known = per_thread ? per_thread_[{place.thread, place.context}] : created_[handle];
  if (known == nullptr) known = &add_stream(per_thread ? Kind::kPerThread : Kind::kCreated, place.context, true);
  // Frameworks create dozens of streams ahead of time, so only those that are used get a number.
  if (known->name.number == 0) known->name.number = ++(per_thread ? named_per_thread_ : named_streams_);
  if (!per_thread) latest_ = {{{handle, known}, latest_[0]}};
  return *known;
}

void Timeline::meet_legacy_stream(Stream& stream) {
  Context& home = contexts_[static_cast<std::size_t>(stream.context)];
  if (stream.blocking && home.legacy != nullptr) stream.clock.join(home.legacy->clock);
  if (&stream != home.legacy) return;
  for (Stream* other : home.ahead_of_legacy) {
    if (other->blocking && other->context == stream.context) stream.clock.join(other->clock);
    other->awaits_legacy = false;
  }
  home.ahead_of_legacy.clear();
}

Epoch Timeline::add_work(Stream& stream) {
  const bool was_caught_up = stream.caught_up_at == work_count_;
  ++work_count_;
  if (was_caught_up) {
    stream.caught_up_at = work_count_;
    if (frontier_.size() != 1 || !stream.in_frontier) {
      for (Stream* other : frontier_) other->in_frontier = false;
      frontier_.clear();
    }
  }
  if (!std::exchange(stream.in_frontier, true)) frontier_.push_back(&stream);
  note_progress(stream);
  return stream.last_work = stream.clock.advance();
}

void Timeline::wait_for_everything(Stream& stream) {
  for (const Stream* other : frontier_) stream.clock.join(other->clock);
  note_progress(stream);
}

void Timeline::make_everything_wait(const Clock& clock) {
  for (Stream& stream : streams_) wait(stream, clock);
}

const Clock& Timeline::after_everything() {
  wait_for_everything(collector(everything_));
  return everything_->clock;
}

Stream& Timeline::collector(Stream*& known) {
  return known != nullptr ? *known : *(known = &add_stream(Kind::kNone, {}, false));
}

// A green context's work also counts as its primary context's, so this takes in the whole device.
void Timeline::synchronize(events::ContextId context) {
  const std::uint32_t device = device_of(context);
  std::erase_if(ahead_of_host_, [&](Stream* stream) {
    if (device_of(stream->context) != device) return false;
    host_.join(stream->clock);
    stream->awaits_host = false;
    return true;
  });
}

bool Timeline::catch_up(Stream& stream) {
  for (std::size_t index = frontier_.size(); index-- > 0;) {
    Stream& other = *frontier_[index];
    if (!precedes(other.last_work, stream)) return false;
    if (!has_finished(other.last_work)) continue;
    other.in_frontier = false;
    frontier_[index] = frontier_.back();
    frontier_.pop_back();
  }
  stream.caught_up_at = work_count_;
  return true;
}

Stream& Timeline::add_stream(Kind kind, events::ContextId context_id, bool blocking) {
  context(context_id);
  Stream* stream = nullptr;
  if (!retired_.empty() && has_finished(retired_.front()->clock.now()) && retired_.front()->context == context_id) {
    stream = retired_.front();
    retired_.pop_front();
  } else {
    stream = &streams_.emplace_back();
    stream->clock = Clock({static_cast<std::uint32_t>(streams_.size()), 0});
  }
  stream->name = {kind};
  stream->context = context_id;
  stream->blocking = blocking;
  return *stream;
}

Timeline::Context& Timeline::context(events::ContextId id) {
  const auto index = static_cast<std::size_t>(id);
  if (index > devices_.size()) throw DamagedTrace("an event refers to a context that was never defined");
  if (index >= contexts_.size()) contexts_.resize(index + 1);
  return contexts_[index];
}

std::uint32_t Timeline::device_of(events::ContextId id) const {
  const std::size_t index = static_cast<std::size_t>(id) - 1;
  return index < devices_.size() ? devices_[index] : 0;
}

void Timeline::note_first_progress(Stream& stream) {
  if (!std::exchange(stream.awaits_host, true)) ahead_of_host_.push_back(&stream);
  if (stream.blocking && !std::exchange(stream.awaits_legacy, true)) {
    contexts_[static_cast<std::size_t>(stream.context)].ahead_of_legacy.push_back(&stream);
  }
}

}  // namespace graphlint::model
