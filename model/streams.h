// Streams and CUDA events, and the order that the program makes with them.
#pragma once

#include <memory>
#include <unordered_map>

#include "model/allocation.h"
#include "model/calls.h"
#include "model/timeline.h"

namespace graphlint::model {

class Streams {
 public:
  struct Event {
    Clock clock;
    std::shared_ptr<Resource> resource;  // once a node needs it
    events::CaptureId capture{};         // that it was last recorded in
    StreamName stream;                   // and on which of its streams
    bool is_shared = false;              // with another process
  };

  explicit Streams(const Calls& calls) : calls_(calls) {}

  void on(const events::ContextDefined& context) { timeline_.define_context(context.device); }
  void on(const events::ContextDestroyed& destroyed) { timeline_.synchronize(destroyed.context); }
  void on(const events::ThreadEnded& ended) { timeline_.end_thread(ended.thread); }
  void on(const events::StreamCreated& created) { timeline_.create(created); }
  void on(const events::StreamDestroyed& destroyed) { timeline_.destroy(destroyed.stream); }
  void on(const events::EventRecorded& recorded);
  void on(const events::EventAwaited& awaited);
  void on(const events::EventDestroyed& destroyed);
  void on(const events::EventShared& shared) { events_[shared.event].is_shared = true; }
  void on(const events::Synchronized& synchronized);

  [[nodiscard]] const Timeline& timeline() const { return timeline_; }
  Timeline& timeline() { return timeline_; }
  StreamName name_of(events::StreamHandle handle) { return timeline_.stream(handle, calls_.place()).name; }

  // For a call on the stream, which is subject to the implicit barriers.
  Stream& enter(events::StreamHandle handle) {
    Stream& stream = timeline_.stream(handle, calls_.place());
    timeline_.enter(stream);
    return stream;
  }

  void record(events::EventHandle handle, const Clock& clock);
  void wait(Stream& stream, events::EventHandle handle);

  // Null if it was never recorded.
  [[nodiscard]] const Event* find(events::EventHandle handle) const;
  std::shared_ptr<const Resource> resource_of(events::EventHandle handle);

 private:
  template <class Learn>
  void follow(events::EventHandle handle, Learn learn);

  const Calls& calls_;
  Timeline timeline_;
  std::unordered_map<events::EventHandle, Event> events_;
};

}  // namespace graphlint::model
