// Happens-before between streams: events, host synchronisation and the legacy stream's implicit barriers.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/clock.h"
#include "trace/events/events.h"

namespace graphlint::model {

struct StreamName {
  enum class Kind : std::uint8_t { kNone, kLegacy, kPerThread, kCreated };
  Kind kind = Kind::kNone;
  std::uint32_t number = 0;  // in order of first use, among the created or the per-thread streams

  [[nodiscard]] std::string text() const;
  auto operator<=>(const StreamName&) const = default;
};

struct Stream {
  StreamName name;
  events::ContextId context{};
  bool blocking = true;  // with respect to the legacy stream
  Clock clock;
  Epoch last_work;

  // The timeline's own bookkeeping.
  std::uint64_t caught_up_at = 0;
  bool in_frontier = false, awaits_legacy = false, awaits_host = false;
};

class Timeline {
 public:
  // Where an event's calls are made.
  struct Place {
    events::ThreadId thread{};
    events::ContextId context{};
  };

  void define_context(std::uint32_t device) { devices_.push_back(device); }
  void create(const events::StreamCreated& created);
  void destroy(events::StreamHandle handle);
  void end_thread(events::ThreadId thread);
  Stream& stream(events::StreamHandle handle, Place place);

  // Applies the implicit barriers that any call on the stream is subject to.
  void enter(Stream& stream);
  Epoch add_work(Stream& stream);
  void wait(Stream& stream, const Clock& clock);

  // For waits whose partner cannot be seen, such as on a flag in memory. Assuming the most gives no false alarm.
  void wait_for_everything(Stream& stream);
  void make_everything_wait(const Clock& clock);
  const Clock& after_everything();

  void synchronize(const Clock& clock) { host_.join(clock); }
  void synchronize(events::ContextId context);

  [[nodiscard]] bool has_finished(Epoch epoch) const { return host_.knows(epoch); }
  [[nodiscard]] bool precedes(Epoch epoch, const Stream& stream) const {
    return stream.clock.knows(epoch) || has_finished(epoch);
  }

  // True if no work anywhere can overlap with the stream's next, which is the common case and costs O(1).
  bool everything_precedes(Stream& stream);

 private:
  struct Context {
    Stream* legacy = nullptr;
    std::vector<Stream*> ahead_of_legacy;
  };

  Stream& add_stream(StreamName::Kind kind, events::ContextId context, bool blocking);
  Context& context(events::ContextId id);
  [[nodiscard]] std::uint32_t device_of(events::ContextId id) const;
  void note_progress(Stream& stream);

  Clock host_;                   // slot 0
  std::deque<Stream> streams_;   // slot 1 and up
  std::deque<Stream*> retired_;  // a destroyed stream's slot is used again once its work has finished
  std::unordered_map<events::StreamHandle, Stream*> created_;
  std::array<std::pair<events::StreamHandle, Stream*>, 2> latest_{};  // the last two of those that were looked up
  std::map<std::pair<events::ThreadId, events::ContextId>, Stream*> per_thread_;
  std::vector<Context> contexts_;
  std::vector<std::uint32_t> devices_;
  std::vector<Stream*> frontier_;  // all unfinished work precedes the last work of one of these
  std::vector<Stream*> ahead_of_host_;
  Stream* collector_ = nullptr;  // has no work of its own, and only ever waits
  std::uint64_t work_count_ = 0;
  std::uint32_t named_streams_ = 0, named_per_thread_ = 0;
};

}  // namespace graphlint::model
