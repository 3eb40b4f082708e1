// An allocator hands a block out again without waiting for the GPU, so the accesses to the old block go on counting.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <vector>

#include "model/access_history.h"

namespace graphlint::model {

class ReusedBlocks {
 public:
  using Report = std::function<void(const Conflict&)>;

  ReusedBlocks(const Timeline& timeline, const Report& report) : timeline_(timeline), report_(report) {}

  // Its history must hold every launch that has used it.
  void note_released(const AllocationRef& block);

  // Whether any released block may still be in use by a launch.
  [[nodiscard]] bool has_launches() const { return !under_launches_.empty(); }
  void compare_with_launches(const Conflict::Side& later, const Stream& stream);

  // For the buffers that a launch uses for the first time.
  void compare_with_eager_work(const TouchesByAllocation& touches, Conflict::Side later, const Stream& stream);

  [[nodiscard]] bool has_skipped_any() const { return has_skipped_any_; }

 private:
  struct UnderLaunches {
    AllocationRef block;
    std::vector<AccessHistory::Launched> launches;  // not those of a graph that is launched with it gone
  };

  void keep_launches(const AllocationRef& block);

  const Timeline& timeline_;
  const Report& report_;

  std::multimap<Address, UnderLaunches> under_launches_;
  std::uint64_t largest_ = 0;
  std::size_t next_sweep_ = 0;

  // Nearly every block is released with eager work pending, so only the latest are kept.
  std::array<AllocationRef, 64> under_eager_work_;
  std::size_t released_count_ = 0;
  Epoch forgotten_;
  bool has_skipped_any_ = false;
};

}  // namespace graphlint::model
