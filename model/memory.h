// The live allocations of one process, nested as allocators nest them.
#pragma once

#include <unordered_map>
#include <vector>

#include "model/allocation.h"

namespace graphlint::model {

class Memory {
 public:
  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  // Null for what is no allocation of its own, such as a mapping or a variable that was looked up before.
  AllocationRef allocate(const events::Allocated& allocated, const Call& call, events::ContextId context);
  AllocationRef allocate_in_graph(const Region& range, const Call& call, std::uint32_t graph);

  // Returns the allocation that began at the address, if there was one.
  AllocationRef release(const events::Released& released, const Call& call);
  void release(const AllocationRef& allocation, const Call& call);
  void release_context(events::ContextId context, const Call& call);

  // For a free that failed, and for a graph's allocation at each launch.
  void revive(const AllocationRef& allocation);

  void note_host_memory(const events::HostMemorySeen& seen);
  void set_frame_live(const events::StackFrameChanged& change, const Call& call);

  const std::shared_ptr<Pool>& pool(events::PoolId id);
  std::shared_ptr<Pool> new_pool();
  void destroy_pool(events::PoolId id, const Call& call);

  // The innermost allocation that holds the address, which is a segment if it lies between blocks. May be null.
  [[nodiscard]] const AllocationRef& find(Address address) const;

  // Heap and stack memory is known only by the exact addresses that nodes refer to.
  [[nodiscard]] const AllocationRef& find_pageable(Address address) const;

  // The private pool's block that last lay at an address of this segment.
  [[nodiscard]] static const AllocationRef& find_retired(const Allocation& segment, Address address);

 private:
  AllocationRef make(MemoryKind kind, Address begin, std::uint64_t size, const Call& call);
  void insert(const AllocationRef& allocation);
  AllocationMap& home_of(const Allocation& allocation);
  void release_heap(Address begin, Address end, const Call& call);
  void change_mapping(Address begin, Address end, const Call* unmapped_by);

  AllocationMap allocations_;
  AllocationMap pageable_;
  std::unordered_map<events::StackFrameId, AllocationMap> frames_;
  std::unordered_map<events::PoolId, std::shared_ptr<Pool>> pools_;
  std::uint64_t allocation_count_ = 0;
  std::uint32_t pool_count_ = 0;
};

}  // namespace graphlint::model
