#include "model/layout.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "trace/error.h"

namespace graphlint::model {
namespace {

constexpr std::uint64_t kLargestSpan = std::uint64_t{1} << 57U;

// Whether a sum of multiples of some steps, each up to its own limit, can make a given number.
class BoundedSum {
 public:
  void add(std::uint64_t step, std::uint64_t most) {
    if (step == 0 || most == 0) return;
    const auto same = std::ranges::find(terms_, step, &Term::step);
    same != terms_.end() ? static_cast<void>(same->most += most) : terms_.push_back({step, most});
  }

  [[nodiscard]] bool can_make(std::uint64_t target) {
    std::ranges::sort(terms_, {}, &Term::step);
    std::uint64_t total = 0;
    for (Term& term : terms_) {
      term.smaller_total = total;
      total += term.step * term.most;
    }
    return target <= total && search(terms_, target);
  }

 private:
  struct Term {
    std::uint64_t step, most;
    std::uint64_t smaller_total = 0;  // the most that the terms before it can make
  };

  // The larger steps leave a remainder that none of them can change, and which the smaller ones must make.
  static bool remainders_fit(std::span<const Term> terms, std::uint64_t target) {
    std::uint64_t divisor = 0;
    return std::all_of(terms.rbegin(), terms.rend(), [&](const Term& term) {
      divisor = std::gcd(divisor, term.step);
      return target % divisor <= term.smaller_total;
    });
  }

  bool search(std::span<const Term> terms, std::uint64_t target) {
    if (terms.empty()) return target == 0;
    if (!remainders_fit(terms, target)) return false;
    const Term& largest = terms.back();
    for (std::uint64_t times = std::min(largest.most, target / largest.step) + 1; times-- > 0;) {
      const std::uint64_t rest = target - times * largest.step;
      if (rest > largest.smaller_total) break;
      if (--steps_left_ <= 0 || search(terms.first(terms.size() - 1), rest)) return true;
    }
    return false;
  }

  std::vector<Term> terms_;
  std::int64_t steps_left_ = 1 << 18;
};

std::uint64_t span_of(const Pattern& pattern) {
  std::uint64_t span = pattern.width;
  for (const auto [count, stride] : pattern.axes) span += (count - 1) * stride;
  return span;
}

std::uint64_t bounded_product(std::uint64_t one, std::uint64_t other) {
  if (other != 0 && one > kLargestSpan / other) throw DamagedTrace("a tensor is larger than the address space");
  return one * other;
}

// Broadcast axes add no bytes, and an axis that continues the one below it is part of that.
Pattern pattern_of(const events::LayoutDefined& layout) {
  if (layout.item_bytes == 0 || std::ranges::count(layout.sizes, 0U) != 0) return {};
  std::vector<Pattern::Axis> axes;
  for (std::size_t index = 0; index < layout.sizes.size(); ++index) {
    if (layout.sizes[index] == 1 || layout.strides[index] == 0) continue;
    axes.push_back({layout.sizes[index], bounded_product(layout.strides[index], layout.item_bytes)});
    bounded_product(axes.back().count, axes.back().stride);
  }
  std::ranges::sort(axes, {}, &Pattern::Axis::stride);
  Pattern pattern{layout.item_bytes, {}};
  for (const Pattern::Axis axis : axes) {
    if (pattern.axes.empty() && axis.stride <= pattern.width) {
      pattern.width += (axis.count - 1) * axis.stride;
    } else if (!pattern.axes.empty() && axis.stride == pattern.axes.back().count * pattern.axes.back().stride) {
      pattern.axes.back().count *= axis.count;
    } else {
      pattern.axes.push_back(axis);
    }
  }
  return pattern;
}

Region region_of(const Pattern& pattern) {
  const std::vector<Pattern::Axis>& axes = pattern.axes;
  if (axes.size() == 1) return {.width = pattern.width, .height = axes[0].count, .pitch = axes[0].stride};
  if (axes.size() != 2 || axes[1].stride < (axes[0].count - 1) * axes[0].stride + pattern.width)
    return {.width = span_of(pattern)};
  return {.width = pattern.width,
          .height = axes[0].count,
          .pitch = axes[0].stride,
          .depth = axes[1].count,
          .slice_pitch = axes[1].stride};
}

}  // namespace

Pattern Pattern::of(const Region& region) {
  return {region.width, {{region.height, region.pitch}, {region.depth, region.slice_pitch}}};
}

// A byte of one, counted from its beginning, meets a byte of the other, counted from its end.
bool overlap(Address one_begin, const Pattern& one, Address other_begin, const Pattern& other) {
  const Address other_last = other_begin + span_of(other) - 1;
  if (one.width == 0 || other.width == 0 || other_last < one_begin) return false;
  BoundedSum sum;
  for (const Pattern* pattern : {&one, &other}) {
    sum.add(1, pattern->width - 1);
    for (const auto [count, stride] : pattern->axes) sum.add(stride, count - 1);
  }
  return sum.can_make(other_last - one_begin);
}

Layout::Layout(const events::LayoutDefined& defined)
    : type_(defined.type), item_bytes_(defined.item_bytes), sizes_(defined.sizes), strides_(defined.strides) {
  constexpr std::size_t kMostDimensions = 64;
  if (defined.sizes.size() != defined.strides.size() || defined.sizes.size() > kMostDimensions)
    throw DamagedTrace("a tensor has sizes without strides, or more than the limit of 64 dimensions");
  pattern_ = pattern_of(defined);
  span_ = span_of(pattern_);
  region_ = region_of(pattern_);
}

std::string Layout::text() const {
  std::string sizes;
  for (const std::uint64_t size : sizes_) sizes += (sizes.empty() ? "" : ", ") + std::to_string(size);
  return type_ + '[' + sizes + ']';
}

bool Layout::is_float() const { return type_.find("float") != std::string::npos || type_.starts_with("complex"); }

std::uint64_t Layout::count() const {
  std::uint64_t count = 1;
  for (const std::uint64_t size : sizes_) {
    if (__builtin_mul_overflow(count, size, &count)) return 0;
  }
  return count;
}

std::uint64_t Layout::offset_of(std::uint64_t position) const {
  std::uint64_t offset = 0;
  for (std::size_t dimension = sizes_.size(); dimension-- > 0 && position != 0; position /= sizes_[dimension])
    offset += position % sizes_[dimension] * strides_[dimension];
  return offset * item_bytes_;
}

Region Layout::region_at(Address address) const {
  Region region = region_;
  region.address = address;
  return region;
}

}  // namespace graphlint::model
