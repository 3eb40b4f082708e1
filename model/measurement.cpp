#include "model/measurement.h"

#include <algorithm>

#include "model/memory.h"
#include "trace/error.h"

namespace graphlint::model {
namespace {

using events::MeasuredRange;

// Up to `end`, all addresses belong to one allocation. That is a segment between its blocks, and null if none is known.
struct Stretch {
  AllocationRef allocation;
  Address end = UINT64_MAX;
  const Use* argument = nullptr;
};

bool is_own_buffer(const Use& use) {
  return use.allocation && !use.allocation->segment && !use.allocation->is_pageable();
}

void end_at_next(const AllocationMap& allocations, Address address, Stretch& stretch) {
  if (const auto next = allocations.upper_bound(address); next != allocations.end())
    stretch.end = std::min(stretch.end, next->first);
}

Stretch stretch_at(const Memory& memory, const Action& inferred, Address address) {
  // The surest argument, and of those the nearest below.
  const auto rank = [address](const Use& use) {
    return std::pair(use.certainty, use.region.address <= address ? use.region.address : 0);
  };
  Stretch stretch;
  for (const Use& use : inferred.uses) {
    if (!is_own_buffer(use)) continue;
    if (use.allocation->begin > address) stretch.end = std::min(stretch.end, use.allocation->begin);
    if (use.allocation->contains(address) && (stretch.argument == nullptr || rank(use) > rank(*stretch.argument)))
      stretch.argument = &use;
  }
  if (stretch.argument != nullptr)
    return {stretch.argument->allocation, stretch.argument->allocation->end(), stretch.argument};

  stretch.allocation = memory.find(address);
  if (!stretch.allocation) return stretch;
  if (const Allocation::Segment* segment = stretch.allocation->segment.get()) {
    end_at_next(segment->blocks, address, stretch);
    end_at_next(segment->retired, address, stretch);
    if (const AllocationRef& retired = Memory::find_retired(*stretch.allocation, address)) stretch.allocation = retired;
  }
  stretch.end = std::min(stretch.end, stretch.allocation->end());
  return stretch;
}

Use use_of(const MeasuredRange& range, const events::CodeTraits& code, const Stretch& stretch) {
  using Kind = MeasuredRange::Use;
  const bool is_atomic = range.use == Kind::kAtomic;
  return {{.region = {.address = range.address,
                      .width = range.width,
                      .height = range.count,
                      .pitch = range.count > 1 ? range.pitch : 0},
           .access = range.use == Kind::kRead ? Access::kRead : Access::kWrite,
           .certainty = Certainty::kMeasured,
           .argument = stretch.argument != nullptr ? stretch.argument->argument : Touch::kNoArgument,
           .offset = stretch.argument != nullptr ? stretch.argument->offset : Touch::kNoOffset,
           .is_atomic = is_atomic,
           .may_poll = is_atomic ? code.has_fetching_atomics : range.use == Kind::kRead && code.has_polling_loads},
          stretch.allocation};
}

void require_sound(const MeasuredRange& range) {
  constexpr std::uint64_t kEnd = std::uint64_t{1} << 56U;
  const bool has_sound_pitch =
      range.count == 1 || (range.pitch >= std::max<std::uint64_t>(range.width, 1) && range.count <= kEnd / range.pitch);
  if (range.width == 0 || range.width > kEnd || range.address > kEnd || range.count == 0 || !has_sound_pitch)
    throw DamagedTrace("a kernel's footprint has a range that cannot be");
}

}  // namespace

const MeasuredAction* Measurement::find(NodeId id) const {
  const auto found = std::ranges::lower_bound(kernels, id, {}, [](const MeasuredAction& one) { return one.node->id; });
  return found != kernels.end() && found->node->id == id ? &*found : nullptr;
}

bool Measurement::bounds(const Node& node, const Allocation& allocation) const {
  const auto is_in_it = [&allocation](const Use& use) { return use.allocation.get() == &allocation; };
  if (const MeasuredAction* kernel = find(node.id)) {
    return std::ranges::any_of(kernel->uses(), is_in_it) ? kernel->is_whole
                                                         : std::ranges::none_of(kernel->inferred->uses, is_in_it);
  }
  return std::ranges::all_of(node.action->uses, [&](const Use& use) { return !is_in_it(use) || use.is_exact(); });
}

bool bind_ranges(const Memory& memory, const Action& inferred, const events::KernelFootprint& footprint,
                 std::vector<Use>& uses) {
  const std::size_t most_uses = 4 * footprint.ranges.size() + 4096;
  for (MeasuredRange rest : footprint.ranges) {
    require_sound(rest);
    for (std::uint64_t done = 0; rest.count != 0;) {  // bytes of the first piece
      if (uses.size() == most_uses) return false;
      const Stretch stretch = stretch_at(memory, inferred, rest.address + done);
      const std::uint64_t room = stretch.end - rest.address;
      MeasuredRange part{rest.use, rest.address + done, std::min(rest.width, room) - done, 1, rest.pitch};
      if (part.width == rest.width && rest.count > 1)
        part.count = std::min(rest.count, (room - rest.width) / rest.pitch + 1);
      uses.push_back(use_of(part, footprint.code, stretch));
      done = room < rest.width ? room : 0;
      if (done != 0) continue;
      rest.address += part.count * rest.pitch;
      rest.count -= part.count;
    }
  }
  return true;
}

}  // namespace graphlint::model
