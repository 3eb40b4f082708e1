#include "analyzers/pool_ranges.h"

#include <algorithm>
#include <boost/icl/interval_set.hpp>

namespace graphlint::analyzers {
namespace {

using Interval = boost::icl::right_open_interval<model::Address>;
using IntervalSet = boost::icl::interval_set<model::Address, std::less, Interval>;
using Range = std::pair<model::Address, model::Address>;

std::vector<Range> flatten(const IntervalSet& intervals) {
  std::vector<Range> ranges;
  for (const Interval& interval : intervals) ranges.emplace_back(interval.lower(), interval.upper());
  return ranges;
}

bool intersects(const std::vector<Range>& ranges, model::Address begin, model::Address end) {
  const auto next = std::ranges::upper_bound(ranges, begin, {}, &Range::second);
  return next != ranges.end() && next->first < end;
}

}  // namespace

PoolRanges::PoolRanges(const model::Summary& summary) {
  IntervalSet all, outputs;
  for (const auto& [block, touches] : summary.touches) {
    if (!block->pool || !summary.produces(*block)) continue;
    all.add(Interval(block->begin, block->end()));
    if (block->outlived_capture) outputs.add(Interval(block->begin, block->end()));
  }
  ranges_ = flatten(all);
  outputs_ = flatten(outputs);
}

bool PoolRanges::overlaps(model::Address begin, model::Address end) const { return intersects(ranges_, begin, end); }

bool PoolRanges::overlaps(const PoolRanges& other) const {
  return std::ranges::any_of(ranges_,
                             [&other](const Range& range) { return other.overlaps(range.first, range.second); });
}

bool PoolRanges::has_output_at(model::Address address) const { return intersects(outputs_, address, address + 1); }

}  // namespace graphlint::analyzers
