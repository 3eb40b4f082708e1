#include "analyzers/refreshes.h"

#include <algorithm>

namespace graphlint::analyzers {
namespace {

// A framework that manages a pool keeps its graphs' inputs in released blocks, several of which may have one address.
const model::GraphTouches* touches_of_target(const Refresh& refresh, const model::TouchesByAllocation& touches) {
  auto found = touches.find(refresh.target);
  if (found == touches.end() && (refresh.target->released || refresh.target->segment)) {
    found = std::ranges::find_if(touches, [&refresh](const auto& touched) {
      return touched.first->contains(refresh.to) && touched.first->produced_in == model::CaptureNumber::kNone;
    });
  }
  return found != touches.end() ? found->second.get() : nullptr;
}

bool is_written_elsewhere(const model::Allocation& target, const model::Call& copy) {
  const model::Stack* writer = target.last_filled.stack;
  return writer != nullptr && writer != copy.stack && model::Call{.stack = writer}.location() != copy.location();
}

}  // namespace

// Each target follows its source.
void Refreshes::note_copy(const model::Action& copy) {
  for (std::size_t index = 0; index + 1 < copy.uses.size(); index += 2)
    add(copy, copy.uses[index], copy.uses[index + 1]);
}

// An operator has its targets first, and may take several kernels for one of them.
void Refreshes::note_operator(const model::Action& work) {
  const model::OperatorCall& call = *work.operator_call;
  if (std::exchange(latest_call_, call.number) != call.number) noted_.clear();
  const auto use_of = [&work](const model::Tensor& tensor, model::Access access) {
    return std::ranges::find_if(work.uses, [&](const model::Use& use) {
      return use.region.address == tensor.address && use.access == access && use.is_exact();
    });
  };
  const std::size_t pairs = call.tensors.size() % 2 == 0 ? call.tensors.size() / 2 : 0;
  for (std::size_t index = 0; index < pairs; ++index) {
    if (call.tensors[index].layout->span() < smallest_ || noted_.contains(index)) continue;
    const auto target = use_of(call.tensors[index], model::Access::kWrite);
    const auto source = use_of(call.tensors[pairs + index], model::Access::kRead);
    if (target == work.uses.end() || source == work.uses.end()) continue;
    noted_.insert(index);
    add(work, *source, *target);
  }
}

void Refreshes::add(const model::Action& work, const model::Use& source, const model::Use& target) {
  constexpr std::size_t kMostPending = 64;
  const std::uint64_t bytes = target.region.width * target.region.height * target.region.depth;
  if (bytes < smallest_ || target.access != model::Access::kWrite || !target.allocation || target.allocation->is_host())
    return;
  if (pending_.size() == kMostPending) pending_.erase(std::ranges::min_element(pending_, {}, &Refresh::bytes));
  pending_.push_back(
      {work.worker(), source.allocation, target.allocation, source.region.address, target.region.address, bytes});
  pending_.back().restores = is_written_elsewhere(*target.allocation, work.call);
}

std::vector<Refresh> Refreshes::take(const model::Launch& launch) {
  constexpr std::uint64_t kMostLaunchesAhead = 8;
  std::vector<Refresh> taken;
  std::erase_if(pending_, [&](Refresh& refresh) {
    const model::GraphTouches* touches = touches_of_target(refresh, launch.executable.summary().touches);
    const auto writes = [](const model::GraphTouches::Entry& entry) {
      return entry.touch.access == model::Access::kWrite;
    };
    if (touches == nullptr || std::ranges::all_of(touches->entries, writes))
      return ++refresh.launches_missed == kMostLaunchesAhead;
    taken.push_back(refresh);
    taken.back().is_reset =
        std::ranges::any_of(touches->entries, writes) || is_written_elsewhere(*refresh.target, refresh.by.call);
    return true;
  });
  return taken;
}

}  // namespace graphlint::analyzers
