#include "recorder/driver/steps.h"

#include <atomic>
#include <string>
#include <unordered_map>
#include <utility>

#include "recorder/core/log.h"
#include "recorder/core/stacks.h"
#include "recorder/driver/listeners.h"

namespace graphlint::recorder::steps {
namespace {

using Clock = std::chrono::steady_clock;

struct OpenStep {
  std::uintptr_t call = 0;
  Clock::time_point began;
  std::chrono::nanoseconds waiting{};
};

struct Offers {
  std::unordered_map<std::string, unsigned> counts;
};

constinit std::atomic<bool> has_begun = false, has_launched = false;

}  // namespace

void begin(Marker marker, std::uintptr_t call) {
  const Recording recording;
  if (!recording || is_open()) return;
  has_begun = true;
  listeners::on_step_began();
  log(events::StepBegan{current_stack(), marker == Marker::kRange});
  thread_state<OpenStep>() = {call, Clock::now()};
}

void end(std::uintptr_t call) {
  if (!is_open() || thread_state<OpenStep>().call != call) return;
  const OpenStep step = std::exchange(thread_state<OpenStep>(), {});
  const std::chrono::nanoseconds whole = Clock::now() - step.began;
  if (const Recording recording; recording)
    log(events::StepEnded{static_cast<std::uint64_t>(whole.count()), static_cast<std::uint64_t>(step.waiting.count())});
}

bool have_begun() { return has_begun.load(std::memory_order_relaxed); }

bool is_open() { return have_begun() && thread_state<OpenStep>().call != 0; }

bool takes_launch() {
  if (!is_open()) return false;
  has_launched.store(true, std::memory_order_relaxed);
  return true;
}

bool offer(Marker marker, std::string_view name) {
  constexpr std::size_t kMostNames = 1 << 16, kLongestName = 200;
  if (has_launched.load(std::memory_order_relaxed) || name.size() > kLongestName) return false;
  const Recording recording;
  if (!recording) return true;
  const std::lock_guard lock(recorder_mutex());
  auto& counts = process_state<Offers>().counts;
  if (counts.size() == kMostNames) return false;
  unsigned& count = counts[(marker == Marker::kRange ? "r" : "f") + std::string(name)];
  if (count < 2 && ++count == 2) locked::define(events::StepOffered{std::string(name), marker == Marker::kRange});
  return count < 2;
}

void Waiting::count() const { thread_state<OpenStep>().waiting += Clock::now() - since_; }

}  // namespace graphlint::recorder::steps
