#include "model/steps.h"

#include <algorithm>

#include "trace/error.h"

namespace graphlint::model {

void Steps::on(const events::StepBegan& began) {
  constexpr std::size_t kMostOpen = 4096;
  if (open_.size() >= kMostOpen) throw DamagedTrace("it has more than the limit of 4,096 steps open at once");
  if (std::ranges::count(open_, calls_.thread(), &Step::thread) != 0)
    throw DamagedTrace("a step begins inside another");
  open_.push_back({calls_.resolve({.stack = began.stack}), calls_.thread(), began.is_range});
}

void Steps::on(const events::StepEnded& ended) {
  const auto open = std::ranges::find(open_, calls_.thread(), &Step::thread);
  if (open == open_.end()) throw DamagedTrace("a step ends that never began");
  open->is_whole = true;
  open->nanoseconds = ended.nanosecond_count;
  open->waiting_nanoseconds = std::min(ended.waiting_count, ended.nanosecond_count);
  observers_.notify(&Observer::on_step_ended, *open);
  open_.erase(open);
}

void Steps::note_event(events::Call call, events::StreamHandle stream, events::EventHandle event, bool is_wait) {
  if (stream != events::StreamHandle::kNone)
    observers_.notify(&Observer::on_event_in_step,
                      EventUse{calls_.resolve(call), streams_.name_of(stream), event, is_wait});
}

void Steps::finish() {
  for (const Step& step : std::exchange(open_, {})) observers_.notify(&Observer::on_step_ended, step);
}

// A backward pass runs on threads of its own.
const Step* Steps::around(const Call& call) const {
  const auto own = std::ranges::find(open_, calls_.thread(), &Step::thread);
  if (own != open_.end()) return &*own;
  return !open_.empty() && call.has(&Stack::in_backward_pass) ? &open_.back() : nullptr;
}

}  // namespace graphlint::model
