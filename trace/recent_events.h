// A program's loop logs the same records over and over, and comparing one costs a fraction of decoding it.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "trace/events/codec.h"

namespace graphlint::trace {

template <class Event>
class RecentEvents {
 public:
  // Null if the record is malformed. Valid until the next call.
  const Event* decode(events::Bytes payload) {
    if (payload.size() < kWord || payload.size() > kLongest)
      return events::Decoder::decode(payload, other_) ? &other_ : nullptr;
    if (slots_.empty()) slots_.resize(std::size_t{1} << kSlotBits);
    Slot& slot = slots_[hash_of(payload) >> (64 - kSlotBits)];
    if (slot.size == payload.size() && std::memcmp(slot.bytes.data(), payload.data(), slot.size) == 0)
      return &slot.event;

    slot.size = 0;
    if (!events::Decoder::decode(payload, slot.event)) return nullptr;
    slot.size = payload.size();
    std::memcpy(slot.bytes.data(), payload.data(), slot.size);
    return &slot.event;
  }

 private:
  static constexpr std::size_t kWord = sizeof(std::uint64_t), kLongest = 120, kSlotBits = 9;

  struct Slot {
    std::size_t size = 0;
    std::array<std::uint8_t, kLongest> bytes{};
    Event event;
  };

  // Its call comes first, and its addresses in the middle and at the end.
  static std::uint64_t hash_of(events::Bytes payload) {
    std::uint64_t hash = 0;
    for (const std::size_t offset : {std::size_t{0}, (payload.size() - kWord) / 2, payload.size() - kWord}) {
      std::uint64_t word = 0;
      std::memcpy(&word, payload.data() + offset, kWord);
      hash = (hash + word) * 0x9e3779b97f4a7c15;
    }
    return hash;
  }

  std::vector<Slot> slots_;
  Event other_;
};

}  // namespace graphlint::trace
