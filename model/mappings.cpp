#include "model/mappings.h"

#include <algorithm>
#include <span>

#include "model/footprint.h"

namespace graphlint::model {

void Mappings::map(const events::Allocated& mapping) {
  const Address end = mapping.address + mapping.size;
  unmap(mapping.address, end);
  if (mapping.physical == events::PhysicalId::kNone) return;
  by_address_[mapping.address] = {mapping.address, end, mapping.physical, mapping.physical_offset};
  std::vector<Address>& views = oldest_first_[mapping.physical];
  views.push_back(mapping.address);
  if (views.size() == 2) ++aliased_;
}

void Mappings::unmap(Address begin, Address end) {
  for (auto next = by_address_.lower_bound(begin); next != by_address_.end() && next->first < end;) {
    std::vector<Address>& views = oldest_first_[next->second.physical];
    std::erase(views, next->first);
    if (views.size() == 1) --aliased_;
    if (views.empty()) oldest_first_.erase(next->second.physical);
    next = by_address_.erase(next);
  }
}

std::vector<Region> Mappings::older_views_of(const Region& region) const {
  constexpr std::size_t kMostViews = 8, kMostRegions = 256;
  const bool is_contiguous = region.height == 1 && region.depth == 1;
  const Address region_end = is_contiguous ? end_of(region) : region.address + 1;
  std::vector<Region> found;
  auto next = by_address_.upper_bound(region.address);
  if (next != by_address_.begin()) --next;
  for (; next != by_address_.end() && next->first < region_end && found.size() < kMostRegions; ++next) {
    const View& own = next->second;
    const std::vector<Address>& views = oldest_first_.at(own.physical);
    for (const Address address : std::span(views).first(std::min(views.size(), kMostViews))) {
      if (address == own.begin) break;
      const View& older = by_address_.at(address);
      const Address shift = (older.begin - older.offset) - (own.begin - own.offset);
      const Address begin = std::max(std::max(region.address, own.begin) + shift, older.begin);
      const Address end = std::min(std::min(region_end, own.end) + shift, older.end);
      if (begin >= end) continue;
      Region& alias = found.emplace_back(region);
      alias.address = begin;
      if (is_contiguous) alias.width = end - begin;
    }
  }
  return found;
}

}  // namespace graphlint::model
