// Finds what repeats in a sequence.
#pragma once

#include <cstddef>
#include <vector>

namespace graphlint::dot {

struct Repeat {
  std::size_t period = 1, copies = 0;  // after the first
  [[nodiscard]] std::size_t length() const { return period * copies; }
};

class Repeats {
 public:
  explicit Repeats(std::vector<std::size_t> values);

  [[nodiscard]] Repeat longest_at(std::size_t begin) const;

 private:
  std::vector<std::size_t> values_;
  std::vector<std::size_t> next_equal_;  // the next position with the same value, since only those can begin a copy
};

}  // namespace graphlint::dot
