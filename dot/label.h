// Makes users' text safe in Graphviz's HTML-like labels and in its tooltips.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "dot/diagram.h"

namespace graphlint::dot {

constexpr const char* kAlarmColour = "#b3261e";
constexpr std::size_t kBoxColumns = 64, kHeadingColumns = 80;

constexpr std::size_t columns_of(Look look) { return look == Look::kHeading ? kHeadingColumns : kBoxColumns; }

struct Size {
  std::size_t width = 0, height = 0;  // in points
};

std::string tooltip_text(std::string_view text);

// Lines wrap at `columns`, and end in an ellipsis if they go on too long.
std::string label_markup(std::span<const Line> lines, std::size_t columns);
Size label_size(std::span<const Line> lines, std::size_t columns);

}  // namespace graphlint::dot
