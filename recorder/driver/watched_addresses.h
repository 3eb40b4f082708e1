// The heap addresses that nodes refer to. Every free asks about them without a lock; changes need one.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "trace/events/types.h"

namespace graphlint::recorder {

class WatchedAddresses {
 public:
  using Address = events::Address;
  static constexpr std::size_t kCapacity = 1 << 16;

  // Needs no size, and is false for everything while nothing is watched.
  [[nodiscard]] bool may_follow(Address address) const { return address <= highest_.load(std::memory_order_relaxed); }

  // Never false wrongly. It has no branch that depends on the address, which a search would mispredict.
  [[nodiscard]] bool may_lie_in(Address begin, std::size_t size) const {
    const std::size_t first = granule_of(begin), count = (begin % kGranuleBytes + size) / kGranuleBytes + 1;
    const auto word = [this](std::size_t index) {
      return marks_[index % marks_.size()].load(std::memory_order_relaxed);
    };
    const std::uint64_t ahead = (word(first / 64) >> (first % 64)) | (word(first / 64 + 1) << 1U << (63 - first % 64));
    return count > 64 || ahead << (64 - count) != 0;
  }

  // During a change it says yes, which is always safe.
  [[nodiscard]] bool lies_in(Address begin, std::size_t size) const {
    const unsigned version = version_.load(std::memory_order_acquire);
    const auto* end = addresses_.begin() + size_.load(std::memory_order_acquire);
    const auto* found = std::lower_bound(addresses_.begin(), end, begin);
    const bool is_inside = found != end && found->load(std::memory_order_acquire) - begin < size;
    return is_inside || version % 2 != 0 || version != version_.load(std::memory_order_relaxed);
  }

  // False if there is no room.
  bool insert(Address address) {
    const std::size_t at = index_of(address);
    if (at < size_ && addresses_[at] == address) return true;
    if (size_ == kCapacity) return false;
    count(address, 1);
    change([&] {
      for (std::size_t index = size_++; index > at; --index) set(index, addresses_[index - 1]);
      set(at, address);
    });
    return true;
  }

  // False if none lay there.
  bool erase(Address begin, Address end) {
    const std::size_t first = index_of(begin), gone = index_of(end) - first;
    if (gone == 0) return false;
    for (std::size_t index = first; index < first + gone; ++index) count(addresses_[index], -1);
    change([&] {
      size_ -= gone;
      for (std::size_t index = first; index < size_; ++index) set(index, addresses_[index + gone]);
    });
    return true;
  }

 private:
  static constexpr std::size_t kGranuleBytes = 256, kGranules = 1 << 20;

  static std::size_t granule_of(Address address) { return address / kGranuleBytes % kGranules; }

  [[nodiscard]] std::size_t index_of(Address address) const {
    return static_cast<std::size_t>(std::lower_bound(addresses_.begin(), addresses_.begin() + size_, address) -
                                    addresses_.begin());
  }

  void count(Address address, int step) {
    const std::size_t granule = granule_of(address);
    const std::uint64_t bit = std::uint64_t{1} << (granule % 64);
    (counts_[granule] += step) != 0 ? marks_[granule / 64] |= bit : marks_[granule / 64] &= ~bit;
  }

  void set(std::size_t index, Address address) { addresses_[index].store(address, std::memory_order_release); }

  template <class Edit>
  void change(Edit edit) {
    ++version_;
    edit();
    highest_ = size_ != 0 ? addresses_[size_ - 1].load() : 0;
    ++version_;
  }

  std::atomic<Address> highest_ = 0;
  std::atomic<unsigned> version_ = 0;
  std::atomic<std::size_t> size_ = 0;
  std::array<std::atomic<Address>, kCapacity> addresses_{};  // sorted

  // A bit for each granule of the folded address space that holds one. Only pages that are written take memory.
  std::array<std::atomic<std::uint64_t>, kGranules / 64> marks_{};
  std::array<int, kGranules> counts_{};
};

}  // namespace graphlint::recorder
