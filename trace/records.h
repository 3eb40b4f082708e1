// Records in flight between a file and whatever consumes it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "trace/error.h"
#include "trace/events/codec.h"
#include "trace/events/events.h"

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

 private:
  RecordSink& sink_;
  std::vector<std::uint8_t> unfinished_;
};

template <class Event>
void decode(events::Bytes payload, Event& event) {
  if (!events::Decoder::decode(payload, event)) {
    throw DamagedTrace("a record of kind " + std::to_string(Event::kKind) + " is malformed");
  }
}

// Calls handler.apply(event) with the record's typed event. Events are reused, so decoding seldom allocates.
template <class Handler>
class Dispatcher {
 public:
  void dispatch(Handler& handler, std::uint8_t kind, events::Bytes payload) {
    static constexpr auto kTable = table(std::make_index_sequence<std::tuple_size_v<events::AllEvents>>());
    if (kTable[kind] != nullptr) return kTable[kind](events_, handler, payload);
    if (kind < events::kFirstSkippableKind) {
      throw DamagedTrace("it has a record of unknown kind " + std::to_string(kind) +
                         ", perhaps from a newer graphlint");
    }
  }

 private:
  using Entry = void (*)(events::AllEvents&, Handler&, events::Bytes);

  template <std::size_t kIndex>
  static void deliver(events::AllEvents& events, Handler& handler, events::Bytes payload) {
    decode(payload, std::get<kIndex>(events));
    handler.apply(std::as_const(std::get<kIndex>(events)));
  }

  template <std::size_t... kIndices>
  static constexpr std::array<Entry, 256> table(std::index_sequence<kIndices...> /*indices*/) {
    std::array<Entry, 256> entries{};
    ((entries[std::tuple_element_t<kIndices, events::AllEvents>::kKind] = &deliver<kIndices>), ...);
    return entries;
  }

  events::AllEvents events_;
};

}  // namespace graphlint::trace
