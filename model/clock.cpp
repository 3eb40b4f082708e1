#include "model/clock.h"

#include <algorithm>
#include <span>
#include <utility>

namespace graphlint::model {

void Clock::join_unknown(const Clock& other) {
  const bool is_overtaken = other.knows(now_);
  advance();
  // A stream that is forked again after its join knows nothing more, and can share all that the other knows.
  if (is_overtaken && other.recent_count_ < recent_.size()) {
    const Epoch own = now_;
    *this = other;
    recent_[recent_count_++] = std::exchange(now_, own);
    return;
  }
  if (other.bulk_ && other.bulk_ != bulk_ && !knows(other.bulk_witness_)) {
    if (!bulk_ || other.knows(bulk_witness_)) {
      bulk_ = other.bulk_;
      bulk_witness_ = other.bulk_witness_;
    } else {
      Ticks& ticks = own_bulk(other.bulk_->size());
      std::ranges::transform(*other.bulk_, ticks, ticks.begin(), [](auto one, auto two) { return std::max(one, two); });
    }
  }
  for (const Epoch epoch : std::span(other.recent_).first(other.recent_count_)) learn(epoch);
  learn(other.now_);
}

void Clock::learn(Epoch epoch) {
  if (epoch.slot == now_.slot || knows(epoch)) return;
  const auto recent = std::span(recent_).first(recent_count_);
  if (const auto same = std::ranges::find(recent, epoch.slot, &Epoch::slot); same != recent.end()) {
    *same = epoch;
    return;
  }
  if (recent_count_ >= kUsualRecent) {
    for (const Epoch old : recent) {
      std::uint64_t& tick = own_bulk(old.slot + 1)[old.slot];
      tick = std::max(tick, old.tick);
    }
    recent_count_ = 0;
  }
  recent_[recent_count_++] = epoch;
}

Clock::Ticks& Clock::own_bulk(std::size_t slots) {
  if (bulk_.use_count() != 1) bulk_ = bulk_ ? std::make_shared<Ticks>(*bulk_) : std::make_shared<Ticks>();
  if (bulk_->size() < slots) bulk_->resize(slots);
  bulk_witness_ = now_;
  return *bulk_;
}

}  // namespace graphlint::model
