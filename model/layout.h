// A tensor's type and shape, and which bytes it covers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/call.h"

namespace graphlint::model {

// Runs of `width` bytes, repeated along each axis.
struct Pattern {
  struct Axis {
    std::uint64_t count = 0, stride = 0;  // the stride in bytes
  };
  std::uint64_t width = 0;
  std::vector<Axis> axes;  // by rising stride

  static Pattern of(const Region& region);
};

// Exact for any strides. Only patterns that are built to be hard can exhaust its search, and they count as overlapping.
bool overlap(Address one_begin, const Pattern& one, Address other_begin, const Pattern& other);

class Layout {
 public:
  // Refuses one that reaches past the end of the address space.
  explicit Layout(const events::LayoutDefined& defined);

  [[nodiscard]] const std::string& type() const { return type_; }
  [[nodiscard]] const std::vector<std::uint64_t>& sizes() const { return sizes_; }
  [[nodiscard]] std::string text() const;  // "bfloat16[64, 128]"

  [[nodiscard]] bool is_float() const;
  [[nodiscard]] bool is_typed() const { return type_ != "bytes"; }
  [[nodiscard]] std::uint64_t count() const;  // 0 also if it is too large to count

  // In bytes, of the element that has this position in row-major order.
  [[nodiscard]] std::uint64_t offset_of(std::uint64_t position) const;

  // From its first byte to its last; 0 if it has no elements.
  [[nodiscard]] std::uint64_t span() const { return span_; }
  [[nodiscard]] const Pattern& pattern() const { return pattern_; }

  // Its bytes if a region can say so, and otherwise its span.
  [[nodiscard]] Region region_at(Address address) const;

 private:
  std::string type_;
  std::uint32_t item_bytes_;
  std::vector<std::uint64_t> sizes_, strides_;
  Pattern pattern_;
  std::uint64_t span_ = 0;
  Region region_;
};

}  // namespace graphlint::model
