#include "recorder/probes/values/targets.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <set>
#include <unordered_map>

#include "recorder/core/session.h"
#include "recorder/driver/allocations.h"
#include "recorder/driver/kernels.h"
#include "recorder/driver/layouts.h"
#include "recorder/probes/memory.h"
#include "recorder/probes/values/jobs.h"
#include "trace/events/signature.h"

namespace graphlint::recorder::values {
namespace {

using events::Address;

// What is certainly written is read whatever its size. Anything else may be a weight or a cache, of which the action
// uses little, so it is read only while that costs about as much as the action.
constexpr std::uint64_t kAlwaysRead = 8 << 20, kBytesForEachThread = 256, kReadForEachWritten = 4;

const events::LayoutDefined& defined(events::LayoutId layout) {
  const std::lock_guard lock(recorder_mutex());
  return recorder::locked::layout_of(layout);
}

bool is_within_limit(events::LayoutId layout, std::uint64_t limit) {
  if (bytes_in(defined(layout)) <= std::max(limit, kAlwaysRead)) return true;
  report_blind_spot("the values probe left out operands of over 8 MiB that work only reads, or may write little of");
  return false;
}

// A place in a kernel's arguments that may hold an address.
struct Pointer {
  std::uint32_t offset = 0;
  ItemType type = kUntyped;
  Role role = Role::kWritten;
  bool is_declared = false;
};

// Nothing if it is a number. Types are spelt "float const*", "const float*" or "*f32".
std::optional<Pointer> pointer_in(std::string_view type, events::Declaration::Direction direction) {
  using enum events::Declaration::Direction;
  if (direction == kUnused) return std::nullopt;
  const std::size_t star = type.find('*');
  const bool is_pointer =
      star != std::string_view::npos && (star == 0 || type.find('>', star) == std::string_view::npos);
  if (!is_pointer && item_type_of(type).name != kUntyped.name && direction == kUnknown) return std::nullopt;
  const std::string_view target = !is_pointer ? "" : star == 0 ? type.substr(1) : type.substr(0, star);
  const bool is_const = target.ends_with(" const") || target.starts_with("const ");
  const bool leads_to_items = is_pointer && star == type.rfind('*');
  return Pointer{.type = leads_to_items ? item_type_of(target) : kUntyped,
                 .role = direction == kRead || (direction == kUnknown && is_const) ? Role::kRead : Role::kWritten,
                 .is_declared = is_pointer || direction != kUnknown};
}

std::vector<Pointer> find_pointers(const KernelLayout& kernel) {
  const std::unique_ptr<char, decltype(&std::free)> signature(
      kernel.name.starts_with("_Z") ? abi::__cxa_demangle(kernel.name.c_str(), nullptr, nullptr, nullptr) : nullptr,
      std::free);
  std::vector<std::string_view> types = events::parameter_types(signature ? signature.get() : "");
  if (types.size() != kernel.parameters.size()) types.assign(kernel.parameters.size(), "");
  std::vector<Pointer> pointers;
  for (std::size_t index = 0; index < types.size(); ++index) {
    const events::Declaration none, &declared = index < kernel.declarations.size() ? kernel.declarations[index] : none;
    std::optional<Pointer> pointer =
        pointer_in(types[index].empty() ? declared.type : types[index], declared.direction);
    const auto [offset, size] = kernel.parameters[index];
    for (std::uint32_t at = -offset % sizeof(Address); pointer && at + sizeof(Address) <= size; at += sizeof(Address)) {
      pointer->offset = offset + at;
      pointers.push_back(*pointer);
      if (pointer->is_declared) break;
    }
  }
  return pointers;
}

struct KernelsPointers {
  std::unordered_map<events::KernelId, std::vector<Pointer>> by_kernel;
};

const std::vector<Pointer>& pointers_of(events::KernelId kernel) {
  const std::lock_guard lock(recorder_mutex());
  const auto [entry, is_new] = process_state<KernelsPointers>().by_kernel.try_emplace(kernel);
  if (is_new) entry->second = find_pointers(recorder::locked::layout_of(kernel));
  return entry->second;
}

// The tensor that the program last made at this address is most likely the one that it passed, and has rows.
// Otherwise an array ends with its block, or where the next one that the kernel is given begins.
std::optional<events::LayoutId> layout_at(Address address, const Pointer& pointer, Address next) {
  const std::optional<probes::Reach> reach = probes::reach_of(address, pointer.type);
  if (!reach || !(pointer.is_declared || reach->is_safe_to_guess)) return std::nullopt;
  const ItemType type = pointer.type;
  if (reach->tensor) {
    const events::LayoutDefined& tensor = defined(reach->tensor->layout);
    const bool is_same_type =
        tensor.type == type.name || (tensor.item_bytes == type.bytes && !is_float(tensor.type) && !is_float(type.name));
    if (is_same_type || type.name == kUntyped.name) return reach->tensor->layout;
  }
  return layout_id({std::string(type.name), type.bytes, {std::min(reach->bytes, next - address) / type.bytes}, {1}});
}

// Elements that a kernel is given twice are read once, as written if either says so.
void add(Targets& targets, const Target& target) {
  const auto same = std::ranges::find_if(targets, [&target](const Target& other) {
    return other.address == target.address && other.layout == target.layout;
  });
  if (same == targets.end()) return targets.push_back(target);
  if (same->role == Role::kRead && target.role == Role::kWritten) *same = target;
}

}  // namespace

Targets targets_of(const events::Operation& operation) {
  if (operation.kind == events::NodeKind::kCopy || operation.kind == events::NodeKind::kMemset)
    return targets_of(operation.regions);
  Targets targets;
  if (operation.kind != events::NodeKind::kKernel) return targets;
  const auto volume = [](events::Dim3 size) { return std::uint64_t{size.x} * size.y * size.z; };
  const std::uint64_t limit = volume(operation.grid) * volume(operation.block) * kBytesForEachThread;
  const auto address_in = [&operation](const Pointer& pointer) {
    Address address = 0;
    if (pointer.offset + sizeof address <= operation.parameters.size())
      std::memcpy(&address, operation.parameters.data() + pointer.offset, sizeof address);
    return address;
  };
  const std::vector<Pointer>& pointers = pointers_of(operation.kernel);
  std::set<Address> beginnings{UINT64_MAX};
  for (const Pointer& pointer : pointers) beginnings.insert(pointer.is_declared ? address_in(pointer) : 0);
  for (const Pointer& pointer : pointers) {
    const Address address = address_in(pointer);
    const auto layout =
        is_near_allocation(address) ? layout_at(address, pointer, *beginnings.upper_bound(address)) : std::nullopt;
    if (layout && is_within_limit(*layout, limit)) add(targets, {address, *layout, pointer.role, pointer.offset});
  }
  return targets;
}

// A copy has no type of its own, so it takes the one that its source was last used as.
Targets targets_of(std::span<const events::Region> regions) {
  Targets targets;
  ItemType type = kUntyped;
  for (const events::Region& region : regions) {
    const bool is_read = region.direction == events::Region::Direction::kRead;
    const std::optional<probes::Reach> reach = probes::reach_of(region.address, is_read ? kUntyped : type);
    if (is_read) type = reach ? reach->type : kUntyped;
    if (!reach || region.direction == events::Region::Direction::kSignal) continue;
    const bool fits = (region.address | region.width | region.pitch | region.slice_pitch) % type.bytes == 0;
    const auto [name, bytes] = fits ? type : kUntyped;
    events::LayoutDefined layout{std::string(name), bytes};
    for (const auto& [count, pitch] : {std::pair(region.depth, region.slice_pitch), {region.height, region.pitch}}) {
      if (count == 1) continue;
      layout.sizes.push_back(count);
      layout.strides.push_back(pitch / bytes);
    }
    layout.sizes.push_back(region.width / bytes);
    layout.strides.push_back(1);
    targets.push_back({region.address, layout_id(layout), is_read ? Role::kRead : Role::kWritten, 0, true});
  }
  return targets;
}

// An operator that reads whole numbers and writes in place is most likely told by them where to write.
Targets targets_of(const OperatorTensors& tensors) {
  const bool has_indices = std::ranges::any_of(
      tensors.read, [](const events::Tensor& tensor) { return !is_float(defined(tensor.layout).type); });
  Targets targets;
  std::uint64_t written = 0;
  const auto add_all = [&](const std::vector<events::Tensor>& list, Role role, std::uint64_t limit) {
    for (const events::Tensor& tensor : list) {
      const auto is_same = [&tensor](const events::Tensor& other) {
        return other.address == tensor.address && other.layout == tensor.layout;
      };
      if (role != Role::kWritten && std::ranges::any_of(tensors.written, is_same)) continue;
      if (!is_within_limit(tensor.layout, limit)) continue;
      targets.push_back({tensor.address, tensor.layout, role, tensor.argument, true, tensors.call});
      if (role != Role::kRead) written += bytes_in(defined(tensor.layout));
    }
  };
  add_all(tensors.written, Role::kWritten, has_indices ? 0 : UINT64_MAX);
  add_all(tensors.results, Role::kResult, UINT64_MAX);
  add_all(tensors.read, Role::kRead, kReadForEachWritten * written);
  return targets;
}

Targets targets_before(const Targets& after) {
  Targets before;
  for (Target target : after) {
    const bool is_overwritten = target.is_exact && target.call == 0;
    if (target.role != Role::kWritten || is_overwritten || !is_float(defined(target.layout).type)) continue;
    target.role = Role::kBefore;
    before.push_back(target);
  }
  return before;
}

}  // namespace graphlint::recorder::values
