// Which virtual addresses show the same physical memory.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "model/call.h"

namespace graphlint::model {

class Mappings {
 public:
  void map(const events::Allocated& mapping);
  void unmap(Address begin, Address end);

  [[nodiscard]] bool has_aliases() const { return aliased_ != 0; }

  // The region's bytes as the older mappings of its memory show them. So any two views meet in the older one.
  [[nodiscard]] std::vector<Region> older_views_of(const Region& region) const;

 private:
  struct View {
    Address begin = 0, end = 0;
    events::PhysicalId physical{};
    std::uint64_t offset = 0;
  };

  std::map<Address, View> by_address_;
  std::unordered_map<events::PhysicalId, std::vector<Address>> oldest_first_;
  std::size_t aliased_ = 0;  // physical allocations with several views
};

}  // namespace graphlint::model
