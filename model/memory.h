// The live allocations of one process, nested as allocators nest them.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "model/calls.h"
#include "model/footprint.h"
#include "model/mappings.h"

namespace graphlint::model {

class Observers;

class Memory {
 public:
  Memory(const Calls& calls, Observers& observers) : calls_(calls), observers_(observers) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  void on(const events::Allocated& allocated);
  void on(const events::Released& released);
  void on(const events::HostMemorySeen& seen);
  void on(const events::StackFrameChanged& change);
  void on(const events::PoolChanged& change);
  void on(const events::ContextDestroyed& destroyed);
  void on(const events::Named& named);
  void on(const events::TensorNamed& named);
  void on(const events::OperatorEntered& entered) { note_layouts(entered.tensors); }
  void on(const events::OperatorLeft& left) { note_layouts(left.results); }

  // By the present event. Null for what is no allocation of its own, such as a mapping.
  [[nodiscard]] const AllocationRef& just_allocated() const { return latest_; }
  [[nodiscard]] const AllocationRef& just_released() const { return latest_; }

  // A graph's own memory keeps its address, and lives from each launch until a free.
  AllocationRef allocate_in_graph(const Region& range, const Call& call, std::uint32_t graph, CaptureNumber capture);
  AllocationRef free_in_graph(Address address, std::uint32_t graph);
  void bring_to_life(const AllocationRef& allocation, Epoch launch);
  void release(const AllocationRef& allocation, const Call& call);

  // Blocks and captures.
  void infer_pool(const AllocationRef& block);
  static std::shared_ptr<PoolLease> reserve(const AllocationRef& block, CaptureNumber capture);
  static void note_eager(const AllocationRef& block);
  static void note_capture_ended(const std::vector<std::weak_ptr<const Allocation>>& blocks, const Call& began);

  // The innermost allocation that holds the address, which is a segment if it lies between blocks. May be null.
  [[nodiscard]] const AllocationRef& find(Address address) const;
  [[nodiscard]] const AllocationRef& find_outermost(Address address) const {
    const Found& last = found_[slot_of(address)];
    return last.address == address && last.erasures == erasures_ ? *last.allocation : look_up(address);
  }

  // Heap and stack memory is known only by the exact addresses that nodes refer to.
  [[nodiscard]] const AllocationRef& find_pageable(Address address) const;

  // The private pool's block that last lay at an address of this segment.
  [[nodiscard]] static const AllocationRef& find_retired(const Allocation& segment, Address address);

  void find_aliases(const std::vector<Use>& uses, std::vector<Use>& aliases) const {
    if (mappings_.has_aliases()) add_aliases(uses, aliases);
  }

 private:
  // A loop passes the same addresses again, while the driver's own allocations seldom go.
  struct Found {
    Address address = 0;
    std::uint64_t erasures = 0;
    const AllocationRef* allocation = nullptr;
  };
  static constexpr unsigned kFoundBits = 9;
  static std::size_t slot_of(Address address) { return address * 0x9e3779b97f4a7c15 >> (64 - kFoundBits); }

  [[nodiscard]] const AllocationRef& look_up(Address address) const;
  void erase(AllocationMap& home, Address begin);
  std::shared_ptr<Allocation> make(MemoryKind kind, Address begin, std::uint64_t size, const Call& call);
  void note_layouts(std::span<const events::Tensor> tensors);
  bool is_known_already(const events::Allocated& allocated);
  void place_block(Allocation& block, const events::Allocated& allocated);
  void insert(const AllocationRef& allocation);
  AllocationMap& home_of(const Allocation& allocation);
  void release_heap(Address begin, Address end, const Call& call);
  void change_mapping(Address begin, Address end, const Call* unmapped_by);
  void add_aliases(const std::vector<Use>& uses, std::vector<Use>& aliases) const;
  const std::shared_ptr<Pool>& pool(events::PoolId id);
  void destroy_pool(events::PoolId id, const Call& call);

  const Calls& calls_;
  Observers& observers_;

  AllocationMap allocations_;
  mutable std::array<Found, 1U << kFoundBits> found_{};
  std::uint64_t erasures_ = 1;  // from allocations_
  AllocationMap pageable_;
  std::unordered_map<events::StackFrameId, AllocationMap> frames_;
  std::unordered_map<events::PoolId, std::shared_ptr<Pool>> pools_;
  Mappings mappings_;
  AllocationRef latest_;
  Allocation::Neighbour last_made_;
  std::uint64_t allocation_count_ = 0;
  std::uint32_t pool_count_ = 0;
  bool infers_pools_ = false;
};

}  // namespace graphlint::model
