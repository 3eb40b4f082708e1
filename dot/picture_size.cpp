#include "dot/picture_size.h"

#include <algorithm>
#include <vector>

#include "dot/layout_cost.h"

namespace graphlint::dot {
namespace {

// In points, as render.cpp sets them.
constexpr std::size_t kRowGap = 20, kBoxGap = 22, kFrameMargin = 10, kFrameLabel = 24, kLinkLabel = 20;

Size box_size(const Box& box) {
  const Size label = label_size(box.lines, columns_of(box.look));
  if (box.look == Look::kStaleBuffer) return {label.width + 20, (label.height + 15) * 11 / 8};
  const bool is_rimmed = box.look == Look::kFold || box.look == Look::kFaultyFold || box.look == Look::kOutsideWork;
  return {label.width + (is_rimmed ? 20 : 15), label.height + (is_rimmed ? 15 : 8)};
}

// What a cluster, or the whole diagram, holds.
struct Contents {
  std::size_t top = SIZE_MAX, bottom = 0;  // rows
  std::vector<std::size_t> widths;         // of each row

  void add(std::size_t first_row, std::size_t last_row, std::size_t width) {
    top = std::min(top, first_row);
    bottom = std::max(bottom, last_row);
    widths.resize(bottom + 1);
    for (std::size_t row = first_row; row <= last_row; ++row) widths[row] += width + kBoxGap;
  }
  [[nodiscard]] std::size_t width() const { return widths.empty() ? 0 : std::ranges::max(widths) - kBoxGap; }
};

}  // namespace

Size estimated_size(const Diagram& diagram) {
  const std::vector<std::size_t> rows = rows_in(diagram);
  std::vector<Contents> contents(diagram.clusters.size() + 1);
  const auto holder = [&](ClusterIndex cluster) -> Contents& { return cluster ? contents[*cluster] : contents.back(); };
  for (std::size_t at = 0; at < rows.size(); ++at)
    holder(diagram.boxes[at].cluster).add(rows[at], rows[at], box_size(diagram.boxes[at]).width);
  for (std::size_t at = diagram.clusters.size(); at-- > 0;) {
    const Contents& inner = contents[at];
    if (!inner.widths.empty())
      holder(diagram.clusters[at].parent).add(inner.top, inner.bottom, inner.width() + 2 * kFrameMargin);
  }

  struct Row {
    std::size_t box = 0, above = 0, below = 0, label = 0;
  };
  std::vector<Row> heights(contents.back().widths.size());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    Row own{box_size(diagram.boxes[at]).height};
    for (ClusterIndex frame = diagram.boxes[at].cluster; frame; frame = diagram.clusters[*frame].parent) {
      own.above += contents[*frame].top == rows[at] ? kFrameMargin + kFrameLabel : 0;
      own.below += contents[*frame].bottom == rows[at] ? kFrameMargin : 0;
    }
    Row& row = heights[rows[at]];
    row = {std::max(row.box, own.box), std::max(row.above, own.above), std::max(row.below, own.below)};
  }
  std::size_t label_width = 0;
  for (const Link& link : diagram.links) {
    if (link.label.empty()) continue;
    heights[rows[link.to]].label = link.look == LinkLook::kMissing ? kLinkLabel + 2 * kRowGap : kLinkLabel;
    label_width = std::max(label_width, label_size({{Line{link.label}}}, kBoxColumns).width);
  }
  Size size{contents.back().width() + label_width, 0};
  size.width += 2 * kBoxGap * static_cast<std::size_t>(std::ranges::count(diagram.links, true, &Link::climbs));
  for (const Row& row : heights) size.height += row.box + row.label + std::max(kRowGap, row.above + row.below + 8);
  return size;
}

}  // namespace graphlint::dot
