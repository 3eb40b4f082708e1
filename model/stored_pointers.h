// Tells which allocation a pointer in device memory meant: the one at its address when its table was last written.
#pragma once

#include <deque>
#include <unordered_map>

#include "model/measurement.h"

namespace graphlint::model {

class StoredPointers {
 public:
  explicit StoredPointers(const Memory& memory) : memory_(memory) {}

  void note_release(const AllocationRef& allocation);
  void note_writes(const Action& action, const Call& call);

  // `are_launches_known` says that every launch so far has been measured, so that its writes have been noted.
  [[nodiscard]] std::vector<DanglingPointer> find_dangling(const MeasuredAction& kernel, bool has_faulted,
                                                           bool are_launches_known) const;

 private:
  [[nodiscard]] AllocationRef last_released_at(Address address, std::uint64_t made_before) const;

  const Memory& memory_;
  std::deque<AllocationRef> released_;                   // the latest first
  std::unordered_map<std::uint64_t, Call> last_writes_;  // by allocation number
};

}  // namespace graphlint::model
