#include "model/unmapped_ranges.h"

#include <boost/icl/interval_map.hpp>

namespace graphlint::model {

using Interval = boost::icl::right_open_interval<Address>;

struct UnmappedRanges::Ranges {
  boost::icl::interval_map<Address, std::shared_ptr<const Call>, boost::icl::partial_absorber, std::less,
                           boost::icl::inplace_identity, boost::icl::inter_section, Interval>
      calls;
};

UnmappedRanges::UnmappedRanges() : ranges_(std::make_unique<Ranges>()) {}
UnmappedRanges::~UnmappedRanges() = default;

void UnmappedRanges::unmap(Address begin, Address end, const Call& call) {
  if (begin < end) ranges_->calls.set(std::pair(Interval(begin, end), std::make_shared<const Call>(call)));
}

void UnmappedRanges::map(Address begin, Address end) {
  if (begin < end) ranges_->calls.erase(Interval(begin, end));
}

const Call* UnmappedRanges::find(Address begin, Address end) const {
  if (begin >= end) return nullptr;
  const auto found = ranges_->calls.find(Interval(begin, end));
  return found != ranges_->calls.end() ? found->second.get() : nullptr;
}

}  // namespace graphlint::model
