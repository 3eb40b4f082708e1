#include "recorder/probes/values/scans.h"

#include <algorithm>
#include <utility>

#include "recorder/core/session.h"
#include "recorder/driver/layouts.h"
#include "recorder/probes/memory.h"

namespace graphlint::recorder::values {

void Scans::add(std::uint32_t node, const Targets& targets) {
  constexpr std::uint32_t kMostSlots = 1 << 22;
  for (const Target& target : targets) {
    std::optional<Cut> found = cut(target.address, recorder::locked::layout_of(target.layout));
    if (!found || !can_read(*found)) continue;
    if (slots_ + found->slots > kMostSlots)
      return recorder::locked::report_blind_spot("the values probe left out the last nodes of a very large graph");
    found->job.first_slot = std::exchange(slots_, slots_ + found->slots);
    scans_.push_back({node, target, *found});
  }
}

bool Scans::can_read(const Cut& cut) const {
  const auto holds_it = [&cut](const events::Region& own) {
    return cut.job.address >= own.address && cut.job.address + cut.span <= own.address + own.width;
  };
  if (std::ranges::any_of(own_allocations_, holds_it)) return true;
  const probes::Residence residence = probes::locked::residence_of(cut.job.address, cut.span, context_);
  if (residence == probes::Residence::kOtherContext)
    recorder::locked::report_blind_spot("the values probe left out operands that belong to another device or context");
  if (residence == probes::Residence::kAllocationNode)
    recorder::locked::report_blind_spot("the values probe reads memory that a graph allocates only inside that graph");
  return residence == probes::Residence::kHere;
}

Run Scans::run_since(const Run& earlier) const {
  return {earlier.end_job, static_cast<std::uint32_t>(scans_.size()), earlier.end_slot, slots_};
}

std::vector<Job> Scans::jobs() const {
  std::vector<Job> jobs;
  jobs.reserve(scans_.size());
  for (const Scan& scan : scans_) jobs.push_back(scan.cut.job);
  return jobs;
}

std::vector<events::ActionValues> Scans::read(const probes::Words& slots) const {
  std::vector<events::ActionValues> actions;
  for (const auto& [node, target, cut] : scans_) {
    events::OperandValues values{target.address, target.layout, target.role, target.argument, target.is_exact};
    if (!gather(cut, reinterpret_cast<const Slot*>(slots.host) + cut.job.first_slot, values)) continue;
    if (actions.empty() || actions.back().node != node || actions.back().call != target.call)
      actions.push_back({node, target.call});
    actions.back().operands.push_back(std::move(values));
  }
  return actions;
}

bool Scans::met_nan(const probes::Words& slots) const {
  for (std::size_t word = 0; word < words(); word += kWordsInSlot) {
    const Slot first_word{{slots.read(word)}};
    if (first_word.words[0] != 0 && unpack(first_word).first_nan != kNoNan) return true;
  }
  return false;
}

unsigned blocks_for(std::uint64_t slots) { return static_cast<unsigned>(std::clamp<std::uint64_t>(slots, 1, 2048)); }

}  // namespace graphlint::recorder::values
