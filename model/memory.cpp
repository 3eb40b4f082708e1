#include "model/memory.h"

#include <algorithm>

#include "model/hazards.h"
#include "model/unmapped_ranges.h"

namespace graphlint::model {
namespace {

const AllocationRef kNothing;

const AllocationRef& find_in(const AllocationMap& map, Address address) {
  const auto after = map.upper_bound(address);
  return after != map.begin() && std::prev(after)->second->contains(address) ? std::prev(after)->second : kNothing;
}

std::vector<AllocationRef> overlapping(const AllocationMap& map, Address begin, Address end) {
  std::vector<AllocationRef> found;
  auto next = map.upper_bound(begin);
  if (next != map.begin() && std::prev(next)->second->contains(begin)) --next;
  for (; next != map.end() && next->first < end; ++next) found.push_back(next->second);
  return found;
}

void erase_overlapping(AllocationMap& map, const Allocation& range) {
  for (const AllocationRef& old : overlapping(map, range.begin, range.end())) map.erase(old->begin);
}

std::vector<AllocationRef> values_of(const AllocationMap& map) { return overlapping(map, 0, UINT64_MAX); }

template <class Visit>
void for_each_nested(const AllocationMap& map, Visit visit) {
  for (const AllocationRef& allocation : values_of(map)) {
    if (allocation->segment) for_each_nested(allocation->segment->blocks, visit);
    visit(allocation);
  }
}

// Allocators stack a few deep. A deeper pile means that frees were missed.
bool can_hold(const Allocation& outer, const Allocation& block) {
  constexpr int kDeepest = 4;
  int depth = 1;
  for (const Allocation* next = outer.parent.get(); next != nullptr; next = next->parent.get()) ++depth;
  return depth < kDeepest && (block.end() <= outer.end() || outer.kind != MemoryKind::kBlock);
}

}  // namespace

// Blocks and their segments refer to each other.
Memory::~Memory() {
  for_each_nested(allocations_, [](const AllocationRef& allocation) { allocation->segment.reset(); });
}

AllocationRef Memory::allocate(const events::Allocated& allocated, const Call& call, events::ContextId context) {
  if (allocated.size == 0 || allocated.address + allocated.size < allocated.address) return nullptr;
  if (allocated.kind == MemoryKind::kMapping) {
    change_mapping(allocated.address, allocated.address + allocated.size, nullptr);
    return nullptr;
  }
  if (allocated.kind == MemoryKind::kGlobal) {
    if (const AllocationRef& known = find(allocated.address); known && known->begin == allocated.address)
      return nullptr;
  }
  AllocationRef allocation =
      make(std::min(allocated.kind, MemoryKind::kBlock), allocated.address, allocated.size, call);
  allocation->context = context;
  if (allocation->kind == MemoryKind::kReservation) allocation->unmapped = std::make_unique<UnmappedRanges>();
  if (allocation->kind == MemoryKind::kBlock) {
    AllocationRef& parent = allocation->parent = find(allocated.address);
    while (parent && !can_hold(*parent, *allocation)) parent = AllocationRef(parent->parent);
    if (allocated.pool != events::PoolId::kDefault) allocation->pool = pool(allocated.pool);
    if (parent && allocated.pools_own_segments) {
      if (!parent->segment && !parent->pool) {
        parent->pool = allocation->pool;
        parent->enter_pool();
      }
      if (!allocation->pool) allocation->pool = parent->pool;
    }
  }
  insert(allocation);
  return allocation;
}

AllocationRef Memory::allocate_in_graph(const Region& range, const Call& call, std::uint32_t graph) {
  AllocationRef allocation =
      make(MemoryKind::kGraph, range.address, std::min(range.width, UINT64_MAX - range.address), call);
  allocation->graph_memory = std::make_unique<Allocation::GraphMemory>(Allocation::GraphMemory{.owner = graph});
  insert(allocation);
  return allocation;
}

AllocationRef Memory::release(const events::Released& released, const Call& call) {
  const Address end = released.address + released.size;
  if (released.kind == MemoryKind::kHeap) release_heap(released.address, end, call);
  if (released.kind == MemoryKind::kMapping) change_mapping(released.address, end, &call);
  if (released.kind == MemoryKind::kHeap || released.kind == MemoryKind::kMapping) return nullptr;

  const bool is_block = released.kind == MemoryKind::kBlock;
  AllocationRef found = is_block ? find(released.address) : find_in(allocations_, released.address);
  while (found && found->begin != released.address) found = AllocationRef(found->parent);
  if (!found || found->released || (found->kind == MemoryKind::kBlock) != is_block) return nullptr;
  release(found, call);
  return found;
}

void Memory::release(const AllocationRef& allocation, const Call& call) {
  allocation->released = call;
  if (allocation->graph_memory) {
    allocation->graph_memory->live = false;  // it keeps its address for the next launch
    return allocation->notify_users();
  }
  if (allocation->segment) {
    for (const AllocationRef& block : values_of(allocation->segment->blocks)) release(block, call);
    allocation->segment.reset();
  }
  home_of(*allocation).erase(allocation->begin);
  allocation->leave_pool();
  if (allocation->kind == MemoryKind::kBlock && allocation->pool && allocation->pool->is_private()) {
    if (allocation->parent) allocation->parent->segment->retired[allocation->begin] = allocation;
    return;
  }
  allocation->notify_users();
}

void Memory::release_context(events::ContextId context, const Call& call) {
  for (const AllocationRef& allocation : values_of(allocations_)) {
    const bool belongs_to_device =
        allocation->kind == MemoryKind::kStreamOrdered || allocation->kind == MemoryKind::kReservation;
    if (allocation->context == context && !belongs_to_device) release(allocation, call);
  }
}

void Memory::revive(const AllocationRef& allocation) {
  if (allocation->parent && allocation->parent->released) return;
  if (allocation->released) allocation->notify_users();
  allocation->released.reset();
  if (allocation->graph_memory) allocation->graph_memory->live = allocation->graph_memory->has_been_live;
  if (find_in(home_of(*allocation), allocation->begin) != allocation) insert(allocation);
}

void Memory::note_host_memory(const events::HostMemorySeen& seen) {
  const bool on_stack = seen.frame != events::StackFrameId::kNone;
  AllocationRef& known = on_stack ? frames_[seen.frame][seen.address] : pageable_[seen.address];
  if (!known || (!on_stack && known->kind != MemoryKind::kHeap))
    known = make(on_stack ? MemoryKind::kStack : MemoryKind::kHeap, seen.address, 1, {});
  pageable_[seen.address] = known;
}

void Memory::set_frame_live(const events::StackFrameChanged& change, const Call& call) {
  for (const auto& [address, local] : frames_[change.frame]) {
    local->released = change.live ? std::nullopt : std::optional(call);
    local->notify_users();
  }
}

const std::shared_ptr<Pool>& Memory::pool(events::PoolId id) {
  std::shared_ptr<Pool>& pool = pools_[id];
  if (!pool) pool = new_pool();
  return pool;
}

std::shared_ptr<Pool> Memory::new_pool() { return std::make_shared<Pool>(Pool{.number = ++pool_count_}); }

void Memory::destroy_pool(events::PoolId id, const Call& call) {
  const auto entry = pools_.extract(id);
  if (!entry) return;
  entry.mapped()->destroyed = true;
  for_each_nested(allocations_, [&](const AllocationRef& allocation) {
    if (allocation->kind == MemoryKind::kBlock && allocation->pool == entry.mapped()) release(allocation, call);
    if (!allocation->segment) return;
    for (const auto& [address, block] : allocation->segment->retired) {
      if (block->pool == entry.mapped()) block->released = call;  // until now it was safe to use
    }
  });
}

const AllocationRef& Memory::find(Address address) const {
  const AllocationRef* found = &find_in(allocations_, address);
  while (*found && (*found)->segment) {
    const AllocationRef& block = find_in((*found)->segment->blocks, address);
    if (!block) break;
    found = &block;
  }
  return *found;
}

const AllocationRef& Memory::find_pageable(Address address) const { return find_in(pageable_, address); }

const AllocationRef& Memory::find_retired(const Allocation& segment, Address address) {
  return segment.segment ? find_in(segment.segment->retired, address) : kNothing;
}

AllocationRef Memory::make(MemoryKind kind, Address begin, std::uint64_t size, const Call& call) {
  auto allocation = std::make_shared<Allocation>();
  allocation->number = ++allocation_count_;
  allocation->kind = kind;
  allocation->begin = begin;
  allocation->size = size;
  allocation->made = call;
  return allocation;
}

// Whatever still lies there was released by a route that the recorder did not see. Graphs share their addresses.
void Memory::insert(const AllocationRef& allocation) {
  AllocationMap& home = home_of(*allocation);
  for (const AllocationRef& old : overlapping(home, allocation->begin, allocation->end())) {
    if (!old->graph_memory) release(old, {.stack = allocation->made.stack, .serial = allocation->made.serial});
    if (old->graph_memory) old->segment.reset();
    home.erase(old->begin);
  }
  if (allocation->parent) erase_overlapping(allocation->parent->segment->retired, *allocation);
  home[allocation->begin] = allocation;
  allocation->enter_pool();
}

AllocationMap& Memory::home_of(const Allocation& allocation) {
  if (!allocation.parent) return allocation.is_pageable() ? pageable_ : allocations_;
  if (!allocation.parent->segment) allocation.parent->segment = std::make_unique<Allocation::Segment>();
  return allocation.parent->segment->blocks;
}

void Memory::release_heap(Address begin, Address end, const Call& call) {
  for (const AllocationMap* map : {&pageable_, &allocations_}) {
    for (const AllocationRef& allocation : overlapping(*map, begin, end)) {
      if (allocation->kind == MemoryKind::kHeap || allocation->kind == MemoryKind::kRegistered)
        release(allocation, call);
    }
  }
}

void Memory::change_mapping(Address begin, Address end, const Call* unmapped_by) {
  for (const AllocationRef& reservation : overlapping(allocations_, begin, end)) {
    if (!reservation->unmapped) continue;
    const std::uint64_t bytes = std::min(end, reservation->end()) - std::max(begin, reservation->begin);
    reservation->leave_pool();
    reservation->mapped_bytes += unmapped_by == nullptr ? bytes : -std::min(bytes, reservation->mapped_bytes);
    reservation->enter_pool();
    const bool was_unmapped = reservation->unmapped->find(begin, end) != nullptr;
    unmapped_by != nullptr ? reservation->unmapped->unmap(begin, end, *unmapped_by)
                           : reservation->unmapped->map(begin, end);
    if (unmapped_by != nullptr || was_unmapped) reservation->notify_users();
  }
}

}  // namespace graphlint::model
