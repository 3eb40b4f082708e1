// Records in flight between a file and whatever consumes it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "trace/error.h"
#include "trace/events/codec.h"
#include "trace/events/events.h"
#include "trace/recent_events.h"

namespace graphlint::trace {

class RecordSink {
 public:
  virtual ~RecordSink() = default;

  virtual void record(std::uint8_t kind, events::Bytes payload) = 0;

  template <class Event>
  void write(const Event& event) {
    const events::Bytes whole = encoder_.encode(event);
    const std::uint8_t* kind = whole.data();
    std::uint64_t length = 0;
    events::get_varint(kind, whole.data() + whole.size(), length);
    record(*kind, {kind + 1, length - 1});
  }

 private:
  events::Encoder encoder_;
};

// Cuts a stream of bytes, however it is chunked, into records.
class RecordSplitter {
 public:
  explicit RecordSplitter(RecordSink& sink) : sink_(sink) {}

  // False at a zero length, which is where a raw log ends.
  bool feed(events::Bytes chunk);

  [[nodiscard]] std::uint64_t bytes_of_whole_records() const { return passed_; }
  [[nodiscard]] bool is_inside_record() const { return !unfinished_.empty(); }

 private:
  RecordSink& sink_;
  std::uint64_t passed_ = 0;
  std::vector<std::uint8_t> unfinished_;
};

[[noreturn]] void refuse_malformed(std::uint8_t kind);

template <class Event>
void decode(events::Bytes payload, Event& event) {
  if (!events::Decoder::decode(payload, event)) refuse_malformed(Event::kKind);
}

// Calls handler.apply(event) with the record's typed event. Events are reused, so decoding seldom allocates.
template <class Handler>
class Dispatcher {
 public:
  void dispatch(Handler& handler, std::uint8_t kind, events::Bytes payload) {
    static constexpr auto kTable = table(std::make_index_sequence<std::tuple_size_v<events::AllEvents>>());
    if (kTable[kind] != nullptr) return kTable[kind](*this, handler, payload);
    if (kind < events::kFirstSkippableKind) {
      throw DamagedTrace("it has a record of unknown kind " + std::to_string(kind) +
                         ", perhaps from a newer graphlint");
    }
  }

 private:
  using Entry = void (*)(Dispatcher&, Handler&, events::Bytes);

  // For the kinds that come by the million.
  template <class... Events>
  struct Recent : RecentEvents<Events>... {};
  using Frequent = Recent<events::KernelLaunched, events::WorkIssued, events::Allocated, events::Released,
                          events::EventRecorded, events::EventAwaited, events::GraphLaunched, events::Synchronized>;

  template <std::size_t kIndex>
  static void deliver(Dispatcher& dispatcher, Handler& handler, events::Bytes payload) {
    using Event = std::tuple_element_t<kIndex, events::AllEvents>;
    if constexpr (std::is_base_of_v<RecentEvents<Event>, Frequent>) {
      const Event* event = static_cast<RecentEvents<Event>&>(dispatcher.frequent_).decode(payload);
      if (event == nullptr) refuse_malformed(Event::kKind);
      handler.apply(*event);
    } else {
      decode(payload, std::get<kIndex>(dispatcher.events_));
      handler.apply(std::as_const(std::get<kIndex>(dispatcher.events_)));
    }
  }

  template <std::size_t... kIndices>
  static constexpr std::array<Entry, 256> table(std::index_sequence<kIndices...> /*indices*/) {
    std::array<Entry, 256> entries{};
    ((entries[std::tuple_element_t<kIndices, events::AllEvents>::kKind] = &deliver<kIndices>), ...);
    return entries;
  }

  events::AllEvents events_;
  Frequent frequent_;
};

}  // namespace graphlint::trace
