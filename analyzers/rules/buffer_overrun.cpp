#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "analyzers/describe.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "buffer-overrun",
    .level = Level::kError,
    .summary = "A graph's kernel runs off its operand, into another block or free space of an allocator's segment.",
    .what_happens =
        "It overwrites or reads a neighbouring tensor, with no error. It takes `--probe footprints`. A write that goes "
        "on past an end of its block is an error. Such a read is a warning, as is an access that jumps to a block "
        "which the kernel was not given.",
    .why =
        "An allocator cuts many blocks from one allocation, and the GPU and compute-sanitizer check only the bounds of "
        "that. A graph's pool has other neighbours than eager work, so the harm can differ between the two.",
    .bug = R"(at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
tl.store(out + at, value))",
    .fix = R"(at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
tl.store(out + at, value, mask=at < count))",
    .stays_quiet =
        "Blocks whose address the kernel loaded from memory; the bytes by which an allocator rounds a block up; reads "
        "and jumps by a framework's or a vendor's own kernels; arenas whose blocks are not known.",
};

using model::Address;
using model::Allocation;
using model::end_of;
using model::MeasuredAction;
using model::Use;

bool is_block(const Use& use) { return use.allocation && use.allocation->kind == model::MemoryKind::kBlock; }

// Null outside any allocator's segment.
const Allocation* segment_of(const Use& use) {
  if (!use.allocation) return nullptr;
  return use.allocation->segment ? use.allocation.get() : use.allocation->parent.get();
}

// Besides those that its uses were bound to.
std::vector<Address> other_addresses_of(const MeasuredAction& kernel) {
  std::vector<Address> addresses;
  for (const events::LoadedAddress& loaded : kernel.addresses) addresses.push_back(loaded.value);
  const std::string& arguments = kernel.inferred->arguments;
  for (const std::string& shifted : {arguments, arguments.substr(std::min<std::size_t>(4, arguments.size()))}) {
    for (const auto word : model::words_of(shifted)) addresses.push_back(word.value);
  }
  if (const auto& call = kernel.inferred->operator_call) {
    for (const model::Tensor& tensor : call->tensors) addresses.push_back(tensor.address);
  }
  std::erase_if(addresses, [&kernel](Address address) {
    return std::ranges::any_of(kernel.inferred->uses, [address](const Use& use) {
      return is_block(use) && use.allocation->contains(address);
    });
  });
  std::ranges::sort(addresses);
  return addresses;
}

// Where a capture's temporaries have come and gone, it is not known how far the buffer at an address reached.
bool is_led_to(const Use& use, const Allocation& segment, const std::vector<Address>& addresses) {
  const bool has_known_bounds = is_block(use) && !use.allocation->segment && !use.allocation->is_kept_for_graphs();
  const auto next = std::ranges::lower_bound(addresses, has_known_bounds ? use.allocation->begin : segment.begin);
  return next != addresses.end() && *next < (has_known_bounds ? use.allocation->end() : end_of(use.region));
}

bool writes_what_is_only_read(const MeasuredAction& kernel, const Use& use) {
  return use.may_write() && std::ranges::all_of(kernel.inferred->uses, [&use](const Use& inferred) {
           return inferred.allocation != use.allocation ||
                  (inferred.access == model::Access::kRead && inferred.certainty >= model::Certainty::kDeclared);
         });
}

// The bytes between the two, or between their nearest rows.
Address gap_between(const Use& one, const Use& other) {
  return std::max(one.region.address, other.region.address) - std::min(end_of(one.region), end_of(other.region));
}

struct Overrun {
  const Use *stray, *operand;
  bool goes_on;  // from the operand, and does not jump

  [[nodiscard]] Level level() const { return goes_on && stray->may_write() ? Level::kError : Level::kWarning; }
};

// From the nearest operand in its segment that is used the same way, or else the nearest of all.
std::optional<Overrun> overrun_by(const MeasuredAction& kernel, const Use& stray) {
  const auto distance = [&stray](const Use& use) {
    return std::pair(use.access != stray.access, gap_between(use, stray));
  };
  const Use* nearest = nullptr;
  for (const Use& use : kernel.uses()) {
    if (use.has_argument() && is_block(use) && use.allocation != stray.allocation &&
        segment_of(use) == segment_of(stray) && (nearest == nullptr || distance(use) < distance(*nearest)))
      nearest = &use;
  }
  if (nearest != nullptr) {
    const bool goes_on = nearest->access == stray.access &&
                         gap_between(*nearest, stray) <= std::max(nearest->region.pitch, stray.region.pitch);
    return Overrun{&stray, nearest, goes_on};
  }
  const auto given = std::ranges::find_if(kernel.inferred->uses, [&stray](const Use& use) {
    return is_block(use) && use.allocation != stray.allocation && segment_of(use) == segment_of(stray);
  });
  return given != kernel.inferred->uses.end() ? std::optional(Overrun{&stray, &*given, false}) : std::nullopt;
}

std::optional<Overrun> worst_overrun_of(const MeasuredAction& kernel) {
  constexpr std::size_t kMostLookedAt = 64;
  const model::Operator* op = operator_in(kernel.inferred->scope);
  const bool is_users =
      (op == nullptr || op->framework == nullptr) && !kernel.inferred->call.has(&model::Stack::in_vendor_library);
  std::optional<std::vector<Address>> addresses;
  std::optional<Overrun> worst;
  std::size_t looked_at = 0;
  for (const Use& use : kernel.uses()) {
    const Allocation* segment = segment_of(use);
    if (segment == nullptr || (use.has_argument() && !writes_what_is_only_read(kernel, use))) continue;
    if (!addresses) addresses = other_addresses_of(kernel);
    if (is_led_to(use, *segment, *addresses) || ++looked_at > kMostLookedAt) continue;
    const std::optional<Overrun> overrun = overrun_by(kernel, use);
    const bool counts = overrun && (overrun->level() == Level::kError || (is_users && !use.has_argument()));
    if (counts && (!worst || std::pair(overrun->level(), overrun->goes_on) > std::pair(worst->level(), worst->goes_on)))
      worst = overrun;
  }
  return worst;
}

Finding make_finding(const model::Measurement& launch, const MeasuredAction& kernel, const Overrun& overrun) {
  const Use& stray = *overrun.stray;
  const Allocation &own = *overrun.operand->allocation, &victim = *stray.allocation;
  const model::Worker worker = kernel.node->worker();
  const std::string_view name = argument_name(worker, *overrun.operand);
  const bool is_after = stray.region.address >= own.end();
  const Address distance = is_after ? stray.region.address - own.end() : own.begin - end_of(stray.region);
  const std::string place = distance == 0
                                ? (is_after ? "past the end of" : "before the start of")
                                : fmt::format("that lie {} {}", format_bytes(distance), is_after ? "after" : "before");
  const bool is_free = victim.segment || victim.released;
  return {
      .message = fmt::format("a kernel of {} {} outside its operand", name_of(*launch.launched()), verb_of(stray)),
      .label = fmt::format("{} {} {} {} {}", describe(worker), verb_of(stray),
                           format_bytes(stray.region.width * stray.region.height), place,
                           name.empty() ? "its operand" : fmt::format("`{}`", name)),
      .details = {{"that operand is " + describe(own), own.made},
                  is_free ? Detail{"those bytes are free space of the same segment, which other buffers take in turn"}
                          : Detail{"those bytes belong to " + describe(victim), victim.made},
                  {fmt::format("measured in launch {}, at {}", launch.launch, where(launch.issued.call)),
                   launch.issued.call}},
      .help = overrun.goes_on ? "mask or bound the accesses of the last block of threads, or make the buffer larger"
                              : "check the indices and offsets that the kernel is given, in padding too",
      .picture = {.graph = launch.executable.lock()->snapshot(), .nodes = {kernel.node->id}}};
}

class BufferOverrun final : public Rule {
 public:
  using Rule::Rule;

  void on_measured(const std::shared_ptr<const model::Measurement>& measurement) override {
    const auto executable = measurement->executable.lock();
    if (!executable) return;
    for (const MeasuredAction& kernel : measurement->kernels) {
      const std::optional<Overrun> overrun = kernel.is_cut ? std::nullopt : worst_overrun_of(kernel);
      if (!overrun) continue;
      findings_.report(kInfo,
                       {.level = overrun->level(),
                        .call = kernel.inferred->call,
                        .buffer = overrun->operand->allocation.get(),
                        .kernels = {kernel.inferred->kernel},
                        .graph = measurement->launched(),
                        .ties = {Tie::of(*executable), Tie::stray_of(kernel.inferred->call)}},
                       [&] { return make_finding(*measurement, kernel, *overrun); });
    }
  }
};

}  // namespace

const RuleEntry& buffer_overrun() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<BufferOverrun>};
  return kEntry;
}

}  // namespace graphlint::analyzers
