#include "model/footprint.h"

#include <algorithm>
#include <cstring>

#include "model/memory.h"
#include "model/unmapped_ranges.h"

namespace graphlint::model {
namespace {

constexpr std::uint32_t kWord = sizeof(Address);

bool is_empty(const Region& region) { return region.width == 0 || region.height == 0 || region.depth == 0; }

bool is_contiguous(const Touch& touch) {
  if (touch.layout != nullptr && touch.is_bounded()) return touch.layout->pattern().axes.empty();
  return touch.region.height == 1 && touch.region.depth == 1;
}

bool spans_overlap(const Region& one, const Region& other) {
  return !is_empty(one) && !is_empty(other) && one.address < end_of(other) && other.address < end_of(one);
}

Pattern pattern_of(const Touch& touch) {
  return touch.layout != nullptr && touch.is_bounded() ? touch.layout->pattern() : Pattern::of(touch.region);
}

bool has_writer(const Touch& one, const Touch& other) {
  return (one.could_write() || other.could_write()) && one.access != Access::kNone && other.access != Access::kNone;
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
      return inside == 0 ? std::optional(Touch{.access = parameter->access, .certainty = Certainty::kDeclared})
                         : std::nullopt;
    case Kind::kNoAddresses:
      return std::nullopt;
    default:
      return Touch{.certainty = parameter->size == kWord ? Certainty::kArgument : Certainty::kWord};
  }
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
  if (end->is_certainly_used) return false;
  return use.certainty < Certainty::kDeclared || (end->kind == Parameter::Kind::kPointer && end->type == begin->type);
}

void weaken_end_pointers(const Kernel& kernel, std::vector<Use>& uses) {
  for (Use& use : uses) {
    if (use.region.address != use.allocation->begin || use.is_doubtful() || use.certainty == Certainty::kOperand)
      continue;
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

bool overlap(const Region& one, const Region& other) { return overlap(Touch{one}, Touch{other}); }

bool overlap(const Touch& one, const Touch& other) {
  if (!spans_overlap(one.region, other.region)) return false;
  return (is_contiguous(one) && is_contiguous(other)) ||
         overlap(one.region.address, pattern_of(one), other.region.address, pattern_of(other));
}

bool conflict(const Touch& one, const Touch& other) { return has_writer(one, other) && overlap(one, other); }

// A word in a struct is too often padding, and an arena is many buffers.
bool can_roam(const Touch& touch, const Allocation& allocation) {
  return !touch.is_bounded() && touch.certainty >= Certainty::kArgument && !allocation.is_pageable() &&
         !allocation.is_arena();
}

bool could_conflict(const Touch& one, const Touch& other, const Allocation& allocation) {
  const auto counts = [&allocation](const Touch& touch) { return touch.is_bounded() || can_roam(touch, allocation); };
  return has_writer(one, other) && counts(one) && counts(other) && !(one.is_bounded() && other.is_bounded());
}

bool conflict(const Touch& one, const Allocation& ones, const Touch& other, const Allocation& others) {
  const auto reach = [](const Touch& touch, const Allocation& buffer) {
    return touch.is_bounded() ? touch : Touch{{buffer.begin, buffer.size}};
  };
  return std::max(one.access, other.access) > Access::kRead && one.access != Access::kNone &&
         other.access != Access::kNone && overlap(reach(one, ones), reach(other, others));
}

Certainty certainty_so_far(const Use& use) {
  const bool is_real =
      use.certainty == Certainty::kEndPointer && use.allocation->traffic.is_filled && !use.allocation->traffic.is_read;
  return is_real ? Certainty::kArgument : use.certainty;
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
    touch->extent = parameter != nullptr && parameter->is_indexed ? Extent::kIndexed : Extent::kUnknown;
    touch->offset = word.offset;
    if (parameter != nullptr && parameter->is_also_read) {
      uses.push_back({*touch, *allocation});
      uses.back().access = Access::kRead;
    }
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
