#include "recorder/probes/memory.h"

#include <map>

#include "recorder/core/session.h"
#include "recorder/core/threads.h"
#include "recorder/driver/layouts.h"

namespace graphlint::recorder::probes {
namespace {

using events::Address;
using events::MemoryKind;

constexpr std::size_t kMostHints = 1 << 20;

struct Range {
  Address end = 0;
  MemoryKind kind{};
  events::ContextId context{};
};
using Ranges = std::map<Address, Range>;

struct Memory {
  Ranges allocations, blocks;
  std::map<Address, events::Tensor> tensors;
  std::map<Address, ItemType> types;  // each up to the next, or to the end of its block
  std::uint64_t version = 0;
};

Ranges::iterator find(Ranges& ranges, Address address) {
  const auto after = ranges.upper_bound(address);
  return after != ranges.begin() && address < std::prev(after)->second.end ? std::prev(after) : ranges.end();
}

void erase_overlapping(Ranges& ranges, Address begin, Address end) {
  const auto first = find(ranges, begin);
  ranges.erase(first != ranges.end() ? first : ranges.lower_bound(begin), ranges.lower_bound(end));
}

void forget(Memory& memory, MemoryKind kind, Address begin, Address end) {
  memory.tensors.erase(memory.tensors.lower_bound(begin), memory.tensors.lower_bound(end));
  memory.types.erase(memory.types.lower_bound(begin), memory.types.lower_bound(end));
  erase_overlapping(memory.blocks, begin, end);
  if (kind == MemoryKind::kBlock) return;
  erase_overlapping(memory.allocations, begin, end);
  ++memory.version;
}

// The others are the host's, another process's, or go without a call that names them.
bool is_followed(MemoryKind kind) {
  using enum MemoryKind;
  return kind == kDevice || kind == kManaged || kind == kStreamOrdered || kind == kMapping || kind == kBlock ||
         kind == kGraph;
}

// By the nearest pointer or tensor at or before the address, in the block that begins at `begin`.
ItemType type_at(const Memory& memory, Address address, Address begin) {
  const auto typed = std::make_reverse_iterator(memory.types.upper_bound(address));
  const auto tensor = std::make_reverse_iterator(memory.tensors.upper_bound(address));
  const bool has_pointer = typed != memory.types.rend() && typed->first >= begin;
  if (tensor == memory.tensors.rend() || tensor->first < begin || (has_pointer && typed->first >= tensor->first))
    return has_pointer ? typed->second : kUntyped;
  const events::LayoutDefined& layout = recorder::locked::layout_of(tensor->second.layout);
  return {layout.type, layout.item_bytes};
}

}  // namespace

void note_memory(const events::Allocated& allocated) {
  if (allocated.size == 0) return;
  const std::lock_guard lock(recorder_mutex());
  Memory& memory = process_state<Memory>();
  const Address end = allocated.address + allocated.size;
  forget(memory, allocated.kind, allocated.address, end);
  if (!is_followed(allocated.kind)) return;
  Ranges& ranges = allocated.kind == MemoryKind::kBlock ? memory.blocks : memory.allocations;
  ranges[allocated.address] = {end, allocated.kind, this_thread().context};
}

// A graph's allocation is back at its next launch.
void note_memory(const events::Released& released) {
  const std::lock_guard lock(recorder_mutex());
  Memory& memory = process_state<Memory>();
  Ranges& ranges = released.kind == MemoryKind::kBlock ? memory.blocks : memory.allocations;
  if (released.size != 0) return forget(memory, released.kind, released.address, released.address + released.size);
  if (const auto range = ranges.find(released.address);
      range != ranges.end() && range->second.kind != MemoryKind::kGraph)
    forget(memory, released.kind, released.address, range->second.end);
}

void note_tensor(const events::Tensor& tensor) {
  const std::lock_guard lock(recorder_mutex());
  Memory& memory = process_state<Memory>();
  if (memory.tensors.size() == kMostHints) memory.tensors.clear();
  if (find(memory.allocations, tensor.address) != memory.allocations.end()) memory.tensors[tensor.address] = tensor;
}

// A bare mapping may have no access yet, or be one that only multicast instructions can use.
std::optional<Reach> reach_of(Address address, ItemType type) {
  const std::lock_guard lock(recorder_mutex());
  Memory& memory = process_state<Memory>();
  const auto allocation = find(memory.allocations, address), block = find(memory.blocks, address);
  if (allocation == memory.allocations.end()) return std::nullopt;
  const MemoryKind kind = allocation->second.kind;
  const bool is_block = block != memory.blocks.end();
  const auto tensor = memory.tensors.find(address);
  if (kind == MemoryKind::kMapping && !is_block) {
    recorder::locked::report_blind_spot("the values probe leaves out mapped memory whose allocator is not known");
    return std::nullopt;
  }

  const auto& [begin, range] = is_block ? *block : *allocation;
  if (memory.types.size() == kMostHints) memory.types.clear();
  if (type.name != kUntyped.name) memory.types[address] = type;
  return Reach{range.end - address, type_at(memory, address, begin),
               tensor != memory.tensors.end() ? std::optional(tensor->second) : std::nullopt,
               kind != MemoryKind::kStreamOrdered && kind != MemoryKind::kGraph};
}

// A tensor can lie across several mappings.
Residence locked::residence_of(Address address, std::uint64_t bytes, events::ContextId context) {
  Ranges& allocations = process_state<Memory>().allocations;
  for (Address next = address;;) {
    const auto allocation = find(allocations, next);
    if (allocation == allocations.end()) return Residence::kUnknown;
    const Range& range = allocation->second;
    if (range.context != context) return Residence::kOtherContext;
    if (range.kind == MemoryKind::kGraph) return Residence::kAllocationNode;
    if (range.end - address >= bytes) return Residence::kHere;
    if (range.kind != MemoryKind::kMapping) return Residence::kUnknown;
    next = range.end;
  }
}

Address locked::buffer_around(Address address) {
  Memory& memory = process_state<Memory>();
  for (Ranges* ranges : {&memory.blocks, &memory.allocations}) {
    if (const auto range = find(*ranges, address); range != ranges->end()) return range->first;
  }
  return 0;
}

std::uint64_t locked::memory_version() { return process_state<Memory>().version; }

}  // namespace graphlint::recorder::probes
