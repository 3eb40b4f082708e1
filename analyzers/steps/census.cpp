#include "analyzers/steps/census.h"

#include <algorithm>

namespace graphlint::analyzers {
namespace {

constexpr std::size_t kMostSuggestions = 5;

}  // namespace

void StepCensus::on_work(const model::Work& work) {
  if (const model::Step* step = process_.steps().around(work.action.call)) {
    ++launches_[step->thread];
  } else if (facts_.calls == 0 && work.action.call.stack != nullptr) {
    ++launches_by_stack_[work.action.call.stack];
  }
}

void StepCensus::on_step_ended(const model::Step& step) {
  constexpr std::size_t kMostCosts = 1024;
  const auto launches = launches_.extract(step.thread);
  if (!launches) return static_cast<void>(++facts_.idle_calls);
  // The first call has the set-up in it, so the second takes its place.
  const std::size_t slot = (std::max<std::uint64_t>(facts_.calls++, 1) - 1) % kMostCosts;
  if (!step.is_whole) return;
  Cost& cost = slot < costs_.size() ? costs_[slot] : costs_.emplace_back();
  cost = Cost{launches.mapped(), step.nanoseconds, step.waiting_nanoseconds};
}

void StepCensus::on_step_offered(const events::StepOffered& offered) {
  constexpr std::size_t kMostFunctions = 1 << 16, kLongestName = 200;
  if (offered.name.size() > kLongestName) return;
  if (offered.is_range && facts_.other_ranges.size() < kMostSuggestions) facts_.other_ranges.push_back(offered.name);
  if (!offered.is_range && repeated_functions_.size() < kMostFunctions) repeated_functions_.insert(offered.name);
}

void StepCensus::on_process_end() {
  if (costs_.empty()) return suggest_functions();
  const auto median = costs_.begin() + std::ssize(costs_) / 2;
  std::ranges::nth_element(costs_, median, {}, &Cost::busy);
  facts_.launches = median->launches;
  facts_.nanoseconds = median->nanoseconds;
  facts_.waiting_nanoseconds = median->waiting_nanoseconds;
}

// Those with the most work first, and the user's own before any library's.
void StepCensus::suggest_functions() {
  std::map<std::string_view, std::pair<bool, std::uint64_t>> weights;
  for (const auto& [stack, launches] : launches_by_stack_) {
    std::set<std::string_view> seen;
    for (const model::Frame* frame : stack->frames) {
      const std::string_view own_name = std::string_view(frame->function).substr(frame->function.rfind('.') + 1);
      const bool is_plumbing = own_name.starts_with('<') || (!frame->is_users() && own_name != "forward");
      if (frame->language != events::Language::kPython || is_plumbing ||
          !repeated_functions_.contains(frame->function) || !seen.insert(frame->function).second)
        continue;
      weights[frame->function].first |= frame->is_users();
      weights[frame->function].second += launches;
    }
  }
  std::vector<std::pair<std::string_view, std::pair<bool, std::uint64_t>>> ranked(weights.begin(), weights.end());
  std::ranges::stable_sort(ranked, std::greater(), &decltype(ranked)::value_type::second);
  ranked.resize(std::min(ranked.size(), kMostSuggestions));
  for (const auto& [function, weight] : ranked) {
    constexpr std::string_view kNested = "<locals>.";
    const std::size_t nested = function.rfind(kNested);
    facts_.other_functions.emplace_back(nested != std::string_view::npos ? function.substr(nested + kNested.size())
                                                                         : function);
  }
}

}  // namespace graphlint::analyzers
