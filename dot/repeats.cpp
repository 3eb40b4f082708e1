#include "dot/repeats.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

namespace graphlint::dot {

Repeats::Repeats(std::vector<std::size_t> values) : values_(std::move(values)), next_equal_(values_.size()) {
  std::unordered_map<std::size_t, std::size_t> seen_at;
  for (std::size_t at = values_.size(); at-- > 0;)
    next_equal_[at] = std::exchange(seen_at.try_emplace(values_[at], values_.size()).first->second, at);
}

Repeat Repeats::longest_at(std::size_t begin) const {
  constexpr std::size_t kMostTries = 64, kLongestPeriod = 1024;
  const std::span<const std::size_t> values = values_;
  Repeat best;
  std::size_t tries = 0;
  for (std::size_t next = next_equal_[begin];
       next < values.size() && next - begin <= kLongestPeriod && ++tries <= kMostTries; next = next_equal_[next]) {
    const auto copies = values.subspan(next);
    const auto matched =
        std::mismatch(copies.begin(), copies.end(), values.subspan(begin).begin()).first - copies.begin();
    const Repeat repeat{next - begin, static_cast<std::size_t>(matched) / (next - begin)};
    if (repeat.length() > best.length()) best = repeat;
  }
  return best;
}

}  // namespace graphlint::dot
