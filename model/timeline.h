// Happens-before between streams: events, host synchronisation and the legacy stream's implicit barriers.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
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
  Stream& stream(events::StreamHandle handle, Place place) {
    for (const auto& [latest, stream] : latest_) {
      if (latest == handle && stream != nullptr) return *stream;
    }
    return look_up(handle, place);
  }

  // Applies the implicit barriers that any call on the stream is subject to.
  void enter(Stream& stream) {
    if (stream.blocking || stream.name.kind == StreamName::Kind::kLegacy) meet_legacy_stream(stream);
  }
  Epoch add_work(Stream& stream);
  void wait(Stream& stream, const Clock& clock) {
    stream.clock.join(clock);
    note_progress(stream);
  }

  // For waits whose partner cannot be seen, such as on a flag in memory. Assuming the most gives no false alarm.
  void wait_for_everything(Stream& stream);
  void make_everything_wait(const Clock& clock);
  const Clock& after_everything();

  // Everything that other processes can have waited for, through events that they share with this one.
  void share(const Clock& clock) { wait(collector(shared_), clock); }
  [[nodiscard]] bool is_shared() const { return shared_ != nullptr; }
  const Clock& shared() { return collector(shared_).clock; }

  // The host may have been told of this much, by a host function or a flag in memory.
  void signal(const Clock& clock) { signalled_.join(clock); }
  [[nodiscard]] bool is_signalled(Epoch epoch) const { return signalled_.knows(epoch); }

  void synchronize(const Clock& clock) { host_.join(clock); }
  void synchronize(events::ContextId context);

  [[nodiscard]] bool has_finished(Epoch epoch) const { return host_.knows(epoch); }
  [[nodiscard]] bool precedes(Epoch epoch, const Stream& stream) const {
    return stream.clock.knows(epoch) || has_finished(epoch);
  }

  // True if no work anywhere can overlap with the stream's next, which is the common case and costs O(1).
  bool everything_precedes(Stream& stream) { return stream.caught_up_at == work_count_ || catch_up(stream); }

 private:
  struct Context {
    Stream* legacy = nullptr;
    std::vector<Stream*> ahead_of_legacy;
  };

  Stream& add_stream(StreamName::Kind kind, events::ContextId context, bool blocking);
  Stream& collector(Stream*& known);
  Context& context(events::ContextId id);
  [[nodiscard]] std::uint32_t device_of(events::ContextId id) const;
  Stream& look_up(events::StreamHandle handle, Place place);
  void meet_legacy_stream(Stream& stream);
  bool catch_up(Stream& stream);
  void note_progress(Stream& stream) {
    if (!stream.awaits_host || (stream.blocking && !stream.awaits_legacy)) note_first_progress(stream);
  }
  void note_first_progress(Stream& stream);

  Clock host_, signalled_;       // slot 0
  std::deque<Stream> streams_;   // slot 1 and up
  std::deque<Stream*> retired_;  // a destroyed stream's slot is used again once its work has finished
  std::unordered_map<events::StreamHandle, Stream*> created_;
  std::array<std::pair<events::StreamHandle, Stream*>, 2> latest_{};  // the last two of those that were looked up
  std::map<std::pair<events::ThreadId, events::ContextId>, Stream*> per_thread_;
  std::vector<Context> contexts_;
  std::vector<std::uint32_t> devices_;
  std::vector<Stream*> frontier_;  // all unfinished work precedes the last work of one of these
  std::vector<Stream*> ahead_of_host_;
  Stream *everything_ = nullptr, *shared_ = nullptr;  // these have no work of their own, and only ever wait
  std::uint64_t work_count_ = 0;
  std::uint32_t named_streams_ = 0, named_per_thread_ = 0;
};

}  // namespace graphlint::model
