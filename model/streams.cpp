#include "model/streams.h"

namespace graphlint::model {

// Another process may have recorded a shared event, after waiting for anything that this one has shared.
template <class Learn>
void Streams::follow(events::EventHandle handle, Learn learn) {
  const Event* event = find(handle);
  if (event == nullptr || event->capture != events::CaptureId::kNone) return;
  learn(event->clock);
  if (event->is_shared) learn(timeline_.shared());
}

void Streams::on(const events::EventRecorded& recorded) {
  if (recorded.capture == events::CaptureId::kNone) {
    const bool follows_all = recorded.stream == events::StreamHandle::kNone;
    return record(recorded.event, follows_all ? timeline_.after_everything() : enter(recorded.stream).clock);
  }
  Event& event = events_[recorded.event];
  event.capture = recorded.capture;
  event.stream = name_of(recorded.stream);
}

void Streams::on(const events::EventAwaited& awaited) {
  if (awaited.capture != events::CaptureId::kNone) return;
  follow(awaited.event, [&](const Clock& clock) {
    if (awaited.stream == events::StreamHandle::kNone) return timeline_.make_everything_wait(clock);
    timeline_.wait(enter(awaited.stream), clock);
  });
}

void Streams::on(const events::EventDestroyed& destroyed) {
  const auto entry = events_.extract(destroyed.event);
  if (entry && entry.mapped().resource) entry.mapped().resource->release(calls_.resolve(destroyed.call));
}

void Streams::on(const events::Synchronized& synchronized) {
  if (synchronized.stream != events::StreamHandle::kNone)
    return timeline_.synchronize(enter(synchronized.stream).clock);
  if (synchronized.event == events::EventHandle::kNone) return timeline_.synchronize(synchronized.context);
  follow(synchronized.event, [this](const Clock& clock) { timeline_.synchronize(clock); });
}

void Streams::record(events::EventHandle handle, const Clock& clock) {
  Event& event = events_[handle];
  event.capture = events::CaptureId::kNone;
  event.clock = clock;
  if (event.is_shared) timeline_.share(event.clock);
}

void Streams::wait(Stream& stream, events::EventHandle handle) {
  follow(handle, [&](const Clock& clock) { timeline_.wait(stream, clock); });
}

const Streams::Event* Streams::find(events::EventHandle handle) const {
  const auto entry = events_.find(handle);
  return entry != events_.end() ? &entry->second : nullptr;
}

std::shared_ptr<const Resource> Streams::resource_of(events::EventHandle handle) {
  std::shared_ptr<Resource>& resource = events_[handle].resource;
  return resource ? resource : resource = std::make_shared<Resource>();
}

}  // namespace graphlint::model
