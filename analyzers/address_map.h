// What was last written to each range of addresses.
#pragma once

#include <map>

#include "model/call.h"

namespace graphlint::analyzers {

template <class Value>
class AddressMap {
 public:
  void assign(model::Address begin, model::Address end, Value value) {
    auto next = ranges_.lower_bound(begin);
    if (next != ranges_.end() && next->first == begin && next->second.end == end) {
      next->second.value = std::move(value);
      return;
    }
    split_at(begin);
    split_at(end);
    next = ranges_.erase(ranges_.lower_bound(begin), ranges_.lower_bound(end));
    ranges_.emplace_hint(next, begin, Range{end, std::move(value)});
  }

  // By rising address, until `visit` returns false.
  template <class Visit>
  void visit_overlapping(model::Address begin, model::Address end, Visit visit) const {
    auto next = ranges_.upper_bound(begin);
    if (next != ranges_.begin() && begin < std::prev(next)->second.end) --next;
    while (next != ranges_.end() && next->first < end && visit(next->second.value)) ++next;
  }

 private:
  struct Range {
    model::Address end;
    Value value;
  };

  void split_at(model::Address cut) {
    const auto after = ranges_.lower_bound(cut);
    if (after == ranges_.begin() || std::prev(after)->second.end <= cut) return;
    Range& straddling = std::prev(after)->second;
    ranges_.emplace_hint(after, cut, straddling);
    straddling.end = cut;
  }

  std::map<model::Address, Range> ranges_;
};

}  // namespace graphlint::analyzers
