#include "analyzers/steps/pairing.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/describe.h"

namespace graphlint::analyzers {
namespace {

std::uint32_t line_number_of(const Variation& variation) {
  const model::Frame* line = variation.obstacle.worker.call.location();
  return line != nullptr ? line->line : 0;
}

}  // namespace

StepPairing::StepPairing(const StepLog& earlier, const StepLog& later) : earlier_(earlier), later_(later) {
  for (const StepAction& action : earlier.actions) sites_[action.site].earlier.push_back(&action);
  for (const StepAction& action : earlier.skipped) sites_[action.site].skipped.push_back(&action);
  for (const StepAction& action : later.actions) ++sites_[action.site].count;
}

std::vector<Variation> StepPairing::branches() const {
  std::map<std::size_t, Variation> by_position;
  find_branches(earlier_, by_position);
  find_branches(later_, by_position);
  std::vector<Variation> found;
  found.reserve(by_position.size());
  for (auto& [position, branch] : by_position) found.push_back(std::move(branch));
  if (const StepAction* moved = found.empty() ? first_out_of_order() : nullptr) {
    found.push_back({{Obstacle::Kind::kControlFlow, moved->worker,
                      describe(moved->worker) + " runs in another order in the next call"},
                     moved->site});
  }
  return found;
}

StepPairing::Partner StepPairing::take_partner(const StepAction& action) {
  Site& site = sites_[action.site];
  const std::vector<const StepAction*>& others = site.earlier.empty() ? site.skipped : site.earlier;
  const std::size_t index = site.taken++;
  return {others.size() == site.count ? others[index] : nullptr, is_even(action), action.site + index};
}

bool StepPairing::is_even(const StepAction& action) const {
  const Site& site = sites_.at(action.site);
  return site.earlier.size() == site.count;
}

// A branch is a run of uneven actions. An `if` and its `else` have as many even ones before them, and are one.
void StepPairing::find_branches(const StepLog& log, std::map<std::size_t, Variation>& by_position) const {
  const auto is_even = [this](const StepAction& action) { return this->is_even(action); };
  std::size_t position = 0;
  bool has_branched = false;
  for (auto next = log.actions.begin(); next != log.actions.end();) {
    const auto first = std::find_if_not(next, log.actions.end(), is_even);
    position += static_cast<std::size_t>(first - next);
    if (first == log.actions.end()) break;
    next = std::find_if(first, log.actions.end(), is_even);
    if (std::exchange(has_branched, true) && first->is_backward()) continue;
    const Site& site = sites_.at(first->site);
    Variation branch{{Obstacle::Kind::kControlFlow, first->worker,
                      fmt::format("{} runs {} in one call, and {} in the next", describe(first->worker),
                                  times(site.earlier.size()), times(site.count))},
                     first->site};
    const auto condition = std::find_if(first == log.actions.begin() ? first : first - 1, next, [&](const auto& one) {
      return one.lesson != StepAction::Lesson::kNothing &&
             (&one < &*first || one.line == first->line || &one == &next[-1]);
    });
    if (condition != next) branch.read_back = condition->worker.call;
    const auto [known, is_new] = by_position.try_emplace(position, branch);
    if (!is_new && line_number_of(branch) < line_number_of(known->second)) known->second = std::move(branch);
  }
}

// A backward pass on several devices has no fixed order. Of two that have changed places, the same one always counts.
const StepAction* StepPairing::first_out_of_order() const {
  const auto [one, other] =
      std::ranges::mismatch(earlier_.actions, later_.actions, {}, &StepAction::site, &StepAction::site);
  if (one == earlier_.actions.end() || other == later_.actions.end() || one->is_backward() || other->is_backward())
    return nullptr;
  return where(one->worker.call) < where(other->worker.call) ? &*one : &*other;
}

}  // namespace graphlint::analyzers
