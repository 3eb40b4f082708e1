// Vector clocks that are cheap to copy and to join, since every event record and wait does both.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace graphlint::model {

// One step of one stream. Tick 0 comes before everything.
struct Epoch {
  std::uint32_t slot = 0;
  std::uint64_t tick = 0;
};

// To know an epoch is to know everything that its stream knew then. The joins rely on that to skip work.
class Clock {
 public:
  Clock() = default;
  explicit Clock(Epoch start) : now_(start) {}

  [[nodiscard]] Epoch now() const { return now_; }
  Epoch advance() { return {now_.slot, ++now_.tick}; }

  [[nodiscard]] bool knows(Epoch epoch) const {
    if (epoch.slot == now_.slot || epoch.tick == 0) return epoch.tick <= now_.tick;
    for (std::size_t index = 0; index < recent_count_; ++index) {
      if (recent_[index].slot == epoch.slot && epoch.tick <= recent_[index].tick) return true;
    }
    return bulk_knows(epoch);
  }

  void join(const Clock& other) {
    if (!knows(other.now_)) join_unknown(other);
  }

 private:
  using Ticks = std::vector<std::uint64_t>;

  [[nodiscard]] bool bulk_knows(Epoch epoch) const {
    return bulk_ && epoch.slot < bulk_->size() && epoch.tick <= (*bulk_)[epoch.slot];
  }
  void join_unknown(const Clock& other);
  void learn(Epoch epoch);
  Ticks& own_bulk(std::size_t slots);

  Epoch now_;
  static constexpr std::size_t kUsualRecent = 3;  // the rest is room for a chain of streams that take over a clock
  std::array<Epoch, 6> recent_{};
  std::size_t recent_count_ = 0;
  std::shared_ptr<Ticks> bulk_;  // shared between clocks until one of them changes it
  Epoch bulk_witness_;           // whoever knows this knows all of the bulk
};

}  // namespace graphlint::model
