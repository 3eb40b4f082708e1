// A cache from non-zero 64-bit keys to small values, with one memory access for most lookups.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace graphlint::recorder {

inline std::uint64_t mix_hash(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL;
  return hash ^ (hash >> 29);
}

template <class Value>
class FlatMap {
 public:
  // A new key starts with Value{}. The reference lasts until the next call.
  Value& operator[](std::uint64_t key) {
    if (2 * used_ >= slots_.size()) grow();
    Slot& slot = find(key);
    if (slot.key == 0) {
      slot.key = key;
      ++used_;
    }
    return slot.value;
  }

  void clear() { *this = {}; }

 private:
  struct Slot {
    std::uint64_t key = 0;
    Value value{};
  };

  Slot& find(std::uint64_t key) {
    for (std::size_t index = mix_hash(0, key);; ++index) {
      Slot& slot = slots_[index & (slots_.size() - 1)];
      if (slot.key == key || slot.key == 0) return slot;
    }
  }

  [[gnu::noinline]] void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.empty() ? 16 : 2 * slots_.size()));
    for (const Slot& slot : old) {
      if (slot.key != 0) find(slot.key) = slot;
    }
  }

  std::vector<Slot> slots_;
  std::size_t used_ = 0;
};

}  // namespace graphlint::recorder
