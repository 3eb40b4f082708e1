#include "model/memory.h"

#include <algorithm>

#include "model/edit.h"
#include "model/observers.h"
#include "model/unmapped_ranges.h"

namespace graphlint::model {
namespace {

const AllocationRef kNothing;

const AllocationRef& find_in(const AllocationMap& map, Address address) {
  if (map.empty() || address < map.begin()->first) return kNothing;
  if (map.begin()->second->contains(address)) return map.begin()->second;
  const auto after = map.upper_bound(address);
  const AllocationRef& before = std::prev(after)->second;
  return before->contains(address) ? before : kNothing;
}

AllocationMap::const_iterator first_ending_after(const AllocationMap& map, Address address) {
  const auto after = map.upper_bound(address);
  return after != map.begin() && std::prev(after)->second->contains(address) ? std::prev(after) : after;
}

std::vector<AllocationRef> overlapping(const AllocationMap& map, Address begin, Address end) {
  std::vector<AllocationRef> found;
  for (auto next = first_ending_after(map, begin); next != map.end() && next->first < end; ++next)
    found.push_back(next->second);
  return found;
}

void erase_overlapping(AllocationMap& map, const Allocation& range) {
  for (auto next = first_ending_after(map, range.begin); next != map.end() && next->first < range.end();)
    next = map.erase(next);
}

std::vector<AllocationRef> values_of(const AllocationMap& map) { return overlapping(map, 0, UINT64_MAX); }

template <class Visit>
void for_each_nested(const AllocationMap& map, Visit visit) {
  for (const AllocationRef& allocation : values_of(map)) {
    if (allocation->segment) for_each_nested(allocation->segment->blocks, visit);
    visit(allocation);
  }
}

// Blocks and their segments refer to each other. This also runs when memory has run out, so it allocates nothing.
void cut_segments(const AllocationMap& map) {
  for (const auto& [address, allocation] : map) {
    if (!allocation->segment) continue;
    cut_segments(allocation->segment->blocks);
    edit(allocation).segment = nullptr;
  }
}

// Allocators stack a few deep. A deeper pile means that frees were missed.
bool can_hold(const Allocation& outer, const Allocation& block) {
  constexpr int kDeepest = 4;
  int depth = 1;
  for (const Allocation* next = outer.parent.get(); next != nullptr; next = next->parent.get()) ++depth;
  return depth < kDeepest && (block.end() <= outer.end() || outer.kind != MemoryKind::kBlock);
}

std::uint64_t& bytes_in_pool(const Allocation& allocation) {
  Pool& pool = edit(allocation.pool);
  return allocation.kind == MemoryKind::kBlock ? pool.live_bytes : pool.reserved_bytes;
}

void enter_pool(const Allocation& allocation) {
  if (allocation.pool) bytes_in_pool(allocation) += allocation.backed_bytes();
}

void leave_pool(const Allocation& allocation) {
  if (allocation.pool) bytes_in_pool(allocation) -= allocation.backed_bytes();
}

}  // namespace

Memory::~Memory() { cut_segments(allocations_); }

void Memory::on(const events::Allocated& allocated) {
  latest_ = nullptr;
  if (allocated.size == 0 || allocated.address + allocated.size < allocated.address) return;
  if (allocated.kind == MemoryKind::kMapping) {
    mappings_.map(allocated);
    return change_mapping(allocated.address, allocated.address + allocated.size, nullptr);
  }
  if (is_known_already(allocated)) return;

  auto allocation = make(std::min(allocated.kind, MemoryKind::kBlock), allocated.address, allocated.size,
                         calls_.resolve(allocated.call));
  allocation->context = calls_.place().context;
  if (allocation->kind == MemoryKind::kReservation) allocation->unmapped = std::make_unique<UnmappedRanges>();
  if (allocation->kind == MemoryKind::kBlock) place_block(*allocation, allocated);
  last_made_ = {allocation->number, allocation->begin};
  latest_ = std::move(allocation);
  insert(latest_);
  observers_.notify_allocation(*latest_);
}

void Memory::on(const events::Released& released) {
  latest_ = nullptr;
  const Call call = calls_.resolve(released.call);
  const Address end = released.address + released.size;
  if (released.kind == MemoryKind::kHeap) return release_heap(released.address, end, call);
  if (released.kind == MemoryKind::kMapping) {
    mappings_.unmap(released.address, end);
    return change_mapping(released.address, end, &call);
  }

  const bool is_block = released.kind == MemoryKind::kBlock;
  const AllocationRef* found = is_block ? &find(released.address) : &find_outermost(released.address);
  while (*found && (*found)->begin != released.address) found = &(*found)->parent;
  if (!*found || (*found)->released || ((*found)->kind == MemoryKind::kBlock) != is_block) return;
  Allocation& allocation = edit(*found);
  if (allocation.other_opens != 0) {
    --allocation.other_opens;
    return;
  }
  allocation.was_unregistered = allocation.kind == MemoryKind::kRegistered;
  allocation.collected = released.by_collector;
  allocation.made_before_release = last_made_;
  latest_ = *found;
  release(latest_, call);
}

void Memory::on(const events::HostMemorySeen& seen) {
  const bool on_stack = seen.frame != events::StackFrameId::kNone;
  AllocationRef& known = on_stack ? frames_[seen.frame][seen.address] : pageable_[seen.address];
  if (!known || (!on_stack && known->kind != MemoryKind::kHeap))
    known = make(on_stack ? MemoryKind::kStack : MemoryKind::kHeap, seen.address, 1, {});
  pageable_[seen.address] = known;
}

void Memory::on(const events::StackFrameChanged& change) {
  for (const auto& [address, local] : frames_[change.frame]) {
    edit(local).released = change.live ? std::nullopt : std::optional(calls_.resolve({}));
    edit(local).notify_users();
  }
}

void Memory::on(const events::PoolChanged& change) {
  using State = events::PoolChanged::State;
  if (change.state == State::kPrivate) pool(change.pool)->declared_private = true;
  if (change.state == State::kDestroyed) destroy_pool(change.pool, calls_.resolve(change.call));
  infers_pools_ |= change.state == State::kIdsUnavailable;
}

void Memory::on(const events::ContextDestroyed& destroyed) {
  for (const AllocationRef& allocation : values_of(allocations_)) {
    const bool belongs_to_device =
        allocation->kind == MemoryKind::kStreamOrdered || allocation->kind == MemoryKind::kReservation;
    if (allocation->context == destroyed.context && !belongs_to_device)
      release(allocation, calls_.resolve(destroyed.call));
  }
}

void Memory::on(const events::Named& named) {
  if (const AllocationRef& buffer = find(named.buffer)) edit(buffer).name = given_name(named);
}

void Memory::on(const events::TensorNamed& named) {
  const AllocationRef& buffer = find(named.tensor.address);
  const std::string* name = calls_.symbols().find(named.name);
  if (!buffer || buffer->is_arena() || name == nullptr) return;
  note_layouts({&named.tensor, 1});
  edit(buffer).is_weight = true;
  if (buffer->name.empty())
    edit(buffer).name = given_name({.name = named.tensor.is_whole ? *name : "the storage of " + *name});
}

void Memory::note_layouts(std::span<const events::Tensor> tensors) {
  for (const events::Tensor& tensor : tensors) {
    const AllocationRef& buffer = tensor.is_whole ? find(tensor.address) : kNothing;
    if (buffer && buffer->begin == tensor.address && buffer->layout == nullptr && !buffer->is_arena())
      edit(buffer).layout = calls_.symbols().find(tensor.layout);
  }
}

AllocationRef Memory::allocate_in_graph(const Region& range, const Call& call, std::uint32_t graph,
                                        CaptureNumber capture) {
  auto allocation = make(MemoryKind::kGraph, range.address, std::min(range.width, UINT64_MAX - range.address), call);
  allocation->graph_memory = std::make_unique<Allocation::GraphMemory>(Allocation::GraphMemory{.owner = graph});
  allocation->produced_in = capture;
  insert(allocation);
  return allocation;
}

AllocationRef Memory::free_in_graph(Address address, std::uint32_t graph) {
  const AllocationRef& found = find(address);
  if (!found || !found->graph_memory) return nullptr;
  edit(found).graph_memory->freed_by_owner |= found->graph_memory->owner == graph;
  return found;
}

void Memory::bring_to_life(const AllocationRef& allocation, Epoch launch) {
  Allocation& own = edit(allocation);
  own.graph_memory->live = own.graph_memory->has_been_live = true;
  own.graph_memory->born = launch;
  if (own.released) own.notify_users();
  own.released.reset();
  if (find_outermost(own.begin) != allocation) insert(allocation);
}

void Memory::release(const AllocationRef& allocation, const Call& call) {
  Allocation& own = edit(allocation);
  own.released = call;
  if (own.graph_memory) {
    own.graph_memory->live = false;
    return own.notify_users();
  }
  if (own.segment) {
    for (const AllocationRef& block : values_of(own.segment->blocks)) release(block, call);
    own.segment = nullptr;
  }
  erase(home_of(own), own.begin);
  leave_pool(own);
  if (own.pool && own.kind == MemoryKind::kBlock) edit(own.pool).eager_blocks.erase(own.begin);
  if (!own.is_kept_for_graphs()) return own.notify_users();
  if (own.parent) edit(own.parent).segment->retired[own.begin] = allocation;
}

// Where an allocator's pools cannot be told apart, a segment that serves a capture is taken for a pool of its own.
void Memory::infer_pool(const AllocationRef& block) {
  if (!infers_pools_ || block->pool || !block->parent || block->is_host()) return;
  leave_pool(*block->parent);
  edit(block).pool = edit(block->parent).pool = std::make_shared<Pool>(Pool{.number = ++pool_count_});
  enter_pool(*block->parent);
  enter_pool(*block);
}

std::shared_ptr<PoolLease> Memory::reserve(const AllocationRef& block, CaptureNumber capture) {
  edit(block).produced_in = capture;
  std::shared_ptr<PoolLease> lease = block->pool->lease.lock();
  if (!lease) edit(block->pool).lease = lease = std::make_shared<PoolLease>();
  return lease;
}

void Memory::note_eager(const AllocationRef& block) {
  if (!block->pool || !block->pool->is_private() || block->is_kept_for_graphs()) return;
  edit(block->pool).eager_blocks[block->begin] = block->end();
  ++edit(block->pool).eager_allocations;
}

void Memory::note_capture_ended(const std::vector<std::weak_ptr<const Allocation>>& blocks, const Call& began) {
  const auto beginning = blocks.empty() ? nullptr : std::make_shared<const Call>(began);
  for (const auto& taken : blocks) {
    const AllocationRef block = taken.lock();
    if (!block) continue;
    edit(block).outlived_capture = !block->released;
    if (block->released) edit(block).temporary_of = beginning;
  }
}

const AllocationRef& Memory::find(Address address) const {
  const AllocationRef* found = &find_outermost(address);
  while (*found && (*found)->segment) {
    const AllocationRef& block = find_in((*found)->segment->blocks, address);
    if (!block) break;
    found = &block;
  }
  return *found;
}

const AllocationRef& Memory::look_up(Address address) const {
  const AllocationRef& found = find_in(allocations_, address);
  if (found) found_[slot_of(address)] = {address, erasures_, &found};
  return found;
}

void Memory::erase(AllocationMap& home, Address begin) {
  home.erase(begin);
  if (&home == &allocations_) ++erasures_;
}

const AllocationRef& Memory::find_pageable(Address address) const { return find_in(pageable_, address); }

const AllocationRef& Memory::find_retired(const Allocation& segment, Address address) {
  return segment.segment ? find_in(segment.segment->retired, address) : kNothing;
}

std::shared_ptr<Allocation> Memory::make(MemoryKind kind, Address begin, std::uint64_t size, const Call& call) {
  auto allocation = std::make_shared<Allocation>();
  allocation->number = ++allocation_count_;
  allocation->kind = kind;
  allocation->begin = begin;
  allocation->size = size;
  allocation->made = call;
  return allocation;
}

// A variable can be looked up many times, and another process's memory opened many times.
bool Memory::is_known_already(const events::Allocated& allocated) {
  if (allocated.kind != MemoryKind::kGlobal && allocated.kind != MemoryKind::kImported) return false;
  const bool is_global = allocated.kind == MemoryKind::kGlobal;
  const AllocationRef& known = is_global ? find(allocated.address) : find_outermost(allocated.address);
  if (!known || known->begin != allocated.address) return false;
  if (known->kind == MemoryKind::kImported && !is_global) ++edit(known).other_opens;
  return is_global || known->kind == MemoryKind::kImported;
}

void Memory::place_block(Allocation& block, const events::Allocated& allocated) {
  const AllocationRef* parent = &find(block.begin);
  while (*parent && !can_hold(**parent, block)) parent = &(*parent)->parent;
  block.parent = *parent;
  block.allocator = calls_.symbols().find(allocated.allocator);
  if (allocated.pool != events::PoolId::kDefault) block.pool = pool(allocated.pool);
  if (!block.parent || !allocated.pools_own_segments) return;
  if (!block.parent->segment && !block.parent->pool) {
    edit(block.parent).pool = block.pool;
    enter_pool(*block.parent);
  }
  if (!block.pool) block.pool = block.parent->pool;
}

// Whatever still lies there was released by a route that the recorder did not see. Graphs share their addresses.
void Memory::insert(const AllocationRef& allocation) {
  AllocationMap& home = home_of(*allocation);
  auto place = first_ending_after(home, allocation->begin);
  if (place != home.end() && place->first < allocation->end()) {
    for (const AllocationRef& old : overlapping(home, allocation->begin, allocation->end())) {
      if (!old->graph_memory) release(old, {.stack = allocation->made.stack, .serial = allocation->made.serial});
      if (old->graph_memory) edit(old).segment = nullptr;
      erase(home, old->begin);
    }
    place = home.upper_bound(allocation->begin);
  }
  if (allocation->parent) erase_overlapping(edit(allocation->parent).segment->retired, *allocation);
  home.emplace_hint(place, allocation->begin, allocation);
  enter_pool(*allocation);
}

AllocationMap& Memory::home_of(const Allocation& allocation) {
  if (!allocation.parent) return allocation.is_pageable() ? pageable_ : allocations_;
  Allocation& parent = edit(allocation.parent);
  if (!parent.segment) parent.segment = std::make_unique<Allocation::Segment>();
  return parent.segment->blocks;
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
  for (const AllocationRef& found : overlapping(allocations_, begin, end)) {
    Allocation& reservation = edit(found);
    if (!reservation.unmapped) continue;
    const std::uint64_t bytes = std::min(end, reservation.end()) - std::max(begin, reservation.begin);
    leave_pool(reservation);
    reservation.mapped_bytes += unmapped_by == nullptr ? bytes : -std::min(bytes, reservation.mapped_bytes);
    enter_pool(reservation);
    const bool was_unmapped = reservation.unmapped->find(begin, end) != nullptr;
    unmapped_by != nullptr ? reservation.unmapped->unmap(begin, end, *unmapped_by)
                           : reservation.unmapped->map(begin, end);
    if (unmapped_by != nullptr || was_unmapped) reservation.notify_users();
  }
}

void Memory::add_aliases(const std::vector<Use>& uses, std::vector<Use>& aliases) const {
  for (const Use& use : uses) {
    for (const Region& region : mappings_.older_views_of(use.region)) {
      if (!find(region.address)) continue;
      aliases.push_back({use, find(region.address)});
      aliases.back().region = region;
      aliases.back().layout = nullptr;  // a view may show only a part of the tensor
    }
  }
}

const std::shared_ptr<Pool>& Memory::pool(events::PoolId id) {
  std::shared_ptr<Pool>& pool = pools_[id];
  if (!pool) pool = std::make_shared<Pool>(Pool{.number = ++pool_count_});
  return pool;
}

void Memory::destroy_pool(events::PoolId id, const Call& call) {
  const auto entry = pools_.extract(id);
  if (!entry) return;
  entry.mapped()->destroyed = true;
  for_each_nested(allocations_, [&](const AllocationRef& allocation) {
    if (allocation->kind == MemoryKind::kBlock && allocation->pool == entry.mapped()) release(allocation, call);
    if (!allocation->segment) return;
    for (const auto& [address, block] : allocation->segment->retired) {
      if (block->pool == entry.mapped()) edit(block).released = call;  // until now it was safe to use
    }
  });
}

}  // namespace graphlint::model
