#include "analyzers/upkeep.h"

#include "analyzers/operand_words.h"

namespace graphlint::analyzers {
namespace {

Upkeep::Item& upkeep_item(Upkeep::Items& items, Upkeep::Kind kind, const model::Call& call) {
  return items.try_emplace({kind, call.stack}, Upkeep::Item{kind, call}).first->second;
}

}  // namespace

void UpkeepMeter::on_work(const model::Action& action) {
  if (!is_between_launches_) return;
  refreshes_.on_work(action);
  const bool waits = action.is_synchronous && copies_to_host(action);
  // A framework may take several kernels for one large copy.
  const model::OperatorCall* call = action.operator_call.get();
  if (call != nullptr && call->op->is_copy && std::exchange(latest_copy_, call->number) == call->number) return;
  ++upkeep_item(gap_, waits ? Upkeep::Kind::kWait : Upkeep::Kind::kEagerLaunch, action.call).amount;
}

void UpkeepMeter::on_wait(const model::Call& call) {
  if (is_between_launches_ && !call.only_asks()) ++upkeep_item(gap_, Upkeep::Kind::kWait, call).amount;
}

void UpkeepMeter::on_launch(const model::Launch& launch, Upkeep& upkeep) {
  std::uint64_t previous = 0;
  for (const Refresh& refresh : refreshes_.take(launch)) {
    upkeep_item(gap_, Upkeep::Kind::kCopiedIn, refresh.by.call).amount += refresh.bytes;
    std::uint64_t& launches = upkeep_item(gap_, Upkeep::Kind::kEagerLaunch, refresh.by.call).amount;
    if (std::exchange(previous, refresh.by.call.serial) != refresh.by.call.serial && launches != 0) --launches;
  }
  if (std::exchange(is_between_launches_, true)) {
    ++upkeep.launches;
    for (const auto& [key, item] : gap_) upkeep_item(upkeep.items, item.kind, item.call).amount += item.amount;
  }
  gap_.clear();
}

}  // namespace graphlint::analyzers
