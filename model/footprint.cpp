#include "model/footprint.h"

#include <algorithm>
#include <cstring>

#include "model/memory.h"
#include "model/unmapped_ranges.h"

namespace graphlint::model {
namespace {

constexpr std::uint32_t kWord = sizeof(Address);

bool is_empty(const Region& region) { return region.width == 0 || region.height == 0 || region.depth == 0; }

// Whether any byte of [begin, end) lies in one of the region's rows. Only the first row that ends after `begin` can.
bool touches(const Region& region, Address begin, Address end) {
  const auto first_ending_after = [begin](Address start, std::uint64_t length, std::uint64_t stride) {
    return begin < start + length ? 0 : stride == 0 ? UINT64_MAX : (begin - start - length) / stride + 1;
  };
  const std::uint64_t slice_length = (region.height - 1) * region.pitch + region.width;
  const std::uint64_t slice = first_ending_after(region.address, slice_length, region.slice_pitch);
  if (slice >= region.depth) return false;
  const Address slice_begin = region.address + slice * region.slice_pitch;
  return slice_begin + first_ending_after(slice_begin, region.width, region.pitch) * region.pitch < end;
}

// What the parameter says about the word at `offset`; nothing if it is no address.
std::optional<Touch> declared_touch(const Parameter* parameter, std::uint32_t offset) {
  using Kind = Parameter::Kind;
  if (parameter == nullptr) return Touch{.certainty = Certainty::kWord};
  const std::uint32_t inside = offset - parameter->offset;
  if (inside + kWord > parameter->size) return std::nullopt;
  switch (parameter->kind) {
    case Kind::kPointer:
    case Kind::kReference:
      return Touch{.access = parameter->access, .certainty = Certainty::kDeclared};
    case Kind::kOperands:
      return Touch{.access = inside == 0 ? Access::kWrite : Access::kRead, .certainty = Certainty::kDeclared};
    case Kind::kTensorView:
      return inside == 0 ? std::optional(Touch{.certainty = Certainty::kDeclared}) : std::nullopt;
    case Kind::kNoAddresses:
      return std::nullopt;
    default:
      return Touch{.certainty = parameter->size == kWord ? Certainty::kArgument : Certainty::kWord};
  }
}

// Padding is full of old addresses, so a mere word binds only to memory that is in use right now.
const AllocationRef* resolve(const Memory& memory, Address address, Certainty certainty, Pageable pageable) {
  const AllocationRef& found = memory.find(address);
  if (!found)
    return pageable == Pageable::kBind && certainty > Certainty::kWord ? &memory.find_pageable(address) : nullptr;
  const bool is_idle =
      found->segment || (found->graph_memory && (found->graph_memory->freed_by_owner || found->released));
  if (!is_idle) return &found;
  if (certainty <= Certainty::kWord) return nullptr;
  const AllocationRef& retired = Memory::find_retired(*found, address);
  return retired ? &retired : &found;
}

// A real argument does not point between an allocator's blocks, unless it is an end pointer or a weak reference to
// a result in a pool. An uninitialised one often does, and then counts for little when it happens to hit a block.
void learn_padding(const Memory& memory, const Kernel& kernel, events::KernelLaunched::Word word) {
  const AllocationRef& found = memory.find(word.value);
  if (!found || !found->segment || memory.find(word.value - 1) != found) return;
  if (const AllocationRef& retired = Memory::find_retired(*found, word.value);
      found->pool && (!retired || retired->outlived_capture || retired->produced_in == CaptureNumber::kNone))
    return;
  const auto place = std::ranges::lower_bound(kernel.padding, word.offset);
  if (place == kernel.padding.end() || *place != word.offset) kernel.padding.insert(place, word.offset);
}

// The two ends of a range have one type.  A framework's operands are never ends.
bool could_be_end_of(const Kernel& kernel, const Use& use, const Use& other) {
  if (other.allocation->end() != use.region.address || other.allocation->is_pageable() ||
      other.certainty == Certainty::kPadding)
    return false;
  const Parameter* end = kernel.parameter_at(use.offset);
  const Parameter* begin = kernel.parameter_at(other.offset);
  if (end == nullptr || begin == nullptr) return true;
  return use.certainty < Certainty::kDeclared || (end->kind == Parameter::Kind::kPointer && end->type == begin->type);
}

void weaken_end_pointers(const Kernel& kernel, std::vector<Use>& uses) {
  for (Use& use : uses) {
    if (use.region.address != use.allocation->begin || use.is_doubtful()) continue;
    if (std::ranges::any_of(uses, [&](const Use& other) { return could_be_end_of(kernel, use, other); })) {
      use.certainty = Certainty::kEndPointer;
    }
  }
}

}  // namespace

Address end_of(const Region& region) {
  if (is_empty(region)) return region.address;
  return region.address + (region.depth - 1) * region.slice_pitch + (region.height - 1) * region.pitch + region.width;
}

bool overlap(const Region& one, const Region& other) {
  if (is_empty(one) || is_empty(other) || one.address >= end_of(other) || other.address >= end_of(one)) return false;
  const bool one_has_fewer_rows = one.height * one.depth <= other.height * other.depth;
  const Region& rows = one_has_fewer_rows ? one : other;
  const Region& rest = one_has_fewer_rows ? other : one;
  // Rows repeat their pattern, so two regions that have not met in this many do not meet.
  constexpr std::uint64_t kMostRows = 1 << 16;
  const std::uint64_t first_slice =
      rest.address > rows.address && rows.slice_pitch != 0 ? (rest.address - rows.address) / rows.slice_pitch : 0;
  std::uint64_t budget = kMostRows;
  for (std::uint64_t slice = first_slice; slice < rows.depth && budget-- > 0; ++slice) {
    const Address start = rows.address + slice * rows.slice_pitch;
    const std::uint64_t first_row = rest.address > start && rows.pitch != 0 ? (rest.address - start) / rows.pitch : 0;
    for (std::uint64_t row = first_row; row < rows.height && budget > 0; ++row, --budget) {
      const Address begin = start + row * rows.pitch;
      if (begin >= end_of(rest)) return false;
      if (touches(rest, begin, begin + rows.width)) return true;
    }
  }
  return false;
}

bool conflict(const Touch& one, const Touch& other) {
  return (one.may_write() || other.may_write()) && one.access != Access::kNone && other.access != Access::kNone &&
         overlap(one.region, other.region);
}

bool conflict(const Touch& one, const Allocation& ones, const Touch& other, const Allocation& others) {
  const auto reach = [](const Touch& touch, const Allocation& buffer) {
    return touch.is_exact() ? touch.region : Region{buffer.begin, buffer.size};
  };
  return std::max(one.access, other.access) > Access::kRead && one.access != Access::kNone &&
         other.access != Access::kNone && overlap(reach(one, ones), reach(other, others));
}

void bind_regions(const Memory& memory, std::span<const Region> regions, Pageable pageable, std::vector<Use>& uses) {
  for (const Region& region : regions) {
    if (is_empty(region)) continue;
    const Access access = region.direction == Region::Direction::kRead    ? Access::kRead
                          : region.direction == Region::Direction::kWrite ? Access::kWrite
                                                                          : Access::kNone;
    const AllocationRef* allocation = resolve(memory, region.address, Certainty::kDeclared, pageable);
    Use& use = uses.emplace_back();
    use.region = region;
    use.access = access;
    if (allocation != nullptr) use.allocation = *allocation;
  }
}

void bind_kernel(const Memory& memory, const Kernel& kernel, std::span<const events::KernelLaunched::Word> words,
                 Pageable pageable, std::vector<Use>& uses) {
  for (const auto& word : words) {
    const Parameter* parameter = kernel.parameter_at(word.offset);
    std::optional<Touch> touch = declared_touch(parameter, word.offset);
    if (!touch) continue;
    const bool is_number = parameter != nullptr && parameter->kind == Parameter::Kind::kValue;
    const AllocationRef* allocation =
        resolve(memory, word.value, touch->certainty, is_number ? Pageable::kIgnore : pageable);
    if (allocation == nullptr && touch->certainty == Certainty::kWord) learn_padding(memory, kernel, word);
    if (allocation == nullptr || !*allocation) continue;
    if (touch->certainty == Certainty::kWord && std::ranges::binary_search(kernel.padding, word.offset))
      touch->certainty = Certainty::kPadding;
    if (parameter != nullptr && parameter->kind == Parameter::Kind::kReference && (*allocation)->is_pageable())
      touch->certainty = Certainty::kReference;
    touch->region = {.address = word.value, .width = 1};
    touch->extent = Extent::kUnknown;
    touch->offset = word.offset;
    uses.push_back({*touch, *allocation});
  }
  if (uses.size() > 1) weaken_end_pointers(kernel, uses);
}

std::vector<events::KernelLaunched::Word> words_of(const std::string& arguments) {
  std::vector<events::KernelLaunched::Word> words;
  for (std::uint32_t offset = 0; offset + kWord <= std::min(arguments.size(), kLargestArguments); offset += kWord) {
    Address value = 0;
    std::memcpy(&value, arguments.data() + offset, kWord);
    if (value != 0) words.push_back({offset, value});
  }
  return words;
}

std::optional<Loss> loss_of(const Use& use) {
  for (const Allocation* next = use.allocation.get(); next != nullptr; next = next->parent.get()) {
    if (next->released && (!next->is_kept_for_graphs() || next->pool->has_eager_block_in(next->begin, next->end())))
      return Loss{next, *next->released};
    if (const Call* unmapped =
            next->unmapped ? next->unmapped->find(use.region.address, end_of(use.region)) : nullptr) {
      return Loss{next, *unmapped};
    }
  }
  return std::nullopt;
}

}  // namespace graphlint::model
