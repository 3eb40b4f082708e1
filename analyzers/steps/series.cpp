#include "analyzers/steps/series.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "analyzers/describe.h"
#include "analyzers/identity.h"

namespace graphlint::analyzers {
namespace {

constexpr std::uint64_t kUsualWarmUp = 3;

}  // namespace

void StepSeries::Trend::add(const Variation& variation) {
  constexpr double kRounding = 1e-3;
  const double step = std::abs(variation.change - std::exchange(last_change, variation.change));
  equal_changes += changes++ != 0 && step < kRounding * std::abs(variation.change) ? 1 : 0;
  unexplained += !variation.read_back && !variation.may_be_padding ? 1 : 0;
}

// What changes by the same amount each time is the host's own counter, whatever was read back before it.
bool StepSeries::Trend::is_obstacle() const {
  return 2 * unexplained >= changes || (equal_changes >= 2 && 2 * equal_changes >= changes);
}

void StepSeries::add_call(std::vector<Obstacle> obstacles, StepLog log) {
  ++calls_;
  for (Obstacle& obstacle : obstacles) count(std::move(obstacle), calls_);
  if (log.actions.empty()) return;
  if (std::exchange(was_idle_, false) && calls_ > 2) {
    const model::Worker& first = log.actions.front().worker;
    count({Obstacle::Kind::kControlFlow, first, describe(first) + " and all the rest are skipped in some calls"},
          calls_);
  }
  if (!previous_.actions.empty()) compare(log);
  if (calls_ > 2) keep_skipped(log);
  previous_ = std::move(log);
}

void StepSeries::keep_skipped(StepLog& log) {
  std::unordered_set<std::size_t> sites;
  for (const StepAction& action : log.actions) sites.insert(action.site);
  for (std::vector<StepAction>* actions : {&previous_.actions, &previous_.skipped}) {
    for (StepAction& action : *actions) {
      if (!sites.contains(action.site)) log.skipped.push_back(std::move(action));
    }
  }
}

// The lines of a library that lie behind one of the user's make one obstacle.
StepSeries::Result StepSeries::finish() {
  constexpr std::size_t kMostDetails = 8;
  std::vector<const Trend*> trends;
  trends.reserve(trends_.size());
  for (const auto& [place, trend] : trends_) trends.push_back(&trend);
  std::ranges::sort(trends, {}, [](const Trend* trend) {
    return std::tie(trend->first.obstacle.worker.call.serial, trend->first.obstacle.label);
  });
  for (const Trend* trend : trends) settle(*trend);

  std::vector<Tally> tallies;
  tallies.reserve(tallies_.size());
  for (auto& [key, tally] : tallies_) tallies.push_back(std::move(tally));
  std::ranges::stable_sort(tallies, {}, [](const Tally& tally) {
    return std::pair(!tally.first.is_refused(), tally.first.worker.call.serial);
  });
  Result result;
  std::map<std::pair<std::string, Obstacle::Kind>, std::size_t> positions;
  for (Tally& tally : tallies) {
    if (is_set_up(tally)) {
      result.set_up.push_back(std::move(tally));
      continue;
    }
    const auto [position, is_new] =
        positions.try_emplace({place_key(tally.first.worker.call), tally.first.kind}, result.obstacles.size());
    if (is_new) {
      result.obstacles.push_back(std::move(tally));
    } else if (std::vector<Detail>& details = result.obstacles[position->second].details;
               details.size() < kMostDetails) {
      details.push_back({"likewise, " + tally.first.placed_label(), tally.first.worker.call});
    }
  }
  return result;
}

StepSeries::Key StepSeries::key_of(const model::Call& call, Obstacle::Kind kind) {
  return {place_key(call), kind, call.stack != nullptr ? call.stack->model_line : nullptr};
}

StepSeries::Tally& StepSeries::tally_of(const Obstacle& obstacle) {
  return tallies_.try_emplace(key_of(obstacle.worker.call, obstacle.kind), Tally{obstacle}).first->second;
}

void StepSeries::count(Obstacle obstacle, std::uint64_t call) {
  Tally& tally = tally_of(obstacle);
  // What the first call did there may have been set-up.
  if ((tally.last_call == 1 && call != 1) || obstacle.worker.call.serial < tally.first.worker.call.serial)
    tally.first = std::move(obstacle);
  tally.calls += std::exchange(tally.last_call, call) != call ? 1 : 0;
}

// The first call differs in many ways, of which only its extra work is worth a word.
void StepSeries::compare(const StepLog& log) {
  for (Variation& variation : find_variations(previous_, log)) {
    const Obstacle::Kind kind = variation.obstacle.kind;
    if (calls_ > 2) {
      trends_.try_emplace({variation.place, kind}, Trend{variation, calls_}).first->second.add(variation);
    } else if (kind == Obstacle::Kind::kControlFlow && !variation.read_back &&
               variation.obstacle.worker.call.serial < log.began) {
      count(std::move(variation.obstacle), 1);
    }
  }
}

void StepSeries::settle(const Trend& trend) {
  constexpr std::size_t kMostConsequences = 2;
  const Obstacle& obstacle = trend.first.obstacle;
  const bool is_of_second_call = trend.changes == 1 && trend.first_call == 3 &&
                                 obstacle.kind == Obstacle::Kind::kControlFlow && calls_ >= 2 * kUsualWarmUp;
  if (trend.is_obstacle()) return count(obstacle, is_of_second_call ? 2 : calls_);
  if (!trend.first.read_back) return;
  for (const Obstacle::Kind kind : {Obstacle::Kind::kReadBack, Obstacle::Kind::kShapeFromData}) {
    const auto cause = tallies_.find(key_of(*trend.first.read_back, kind));
    if (cause != tallies_.end() && cause->second.details.size() < kMostConsequences) {
      cause->second.details.push_back(
          {fmt::format("after it, at {}: {}", where(obstacle.worker.call), obstacle.placed_label()),
           obstacle.worker.call});
    }
  }
}

// A compiler may need a second call, and an optimiser sets itself up in the first step that is not skipped.
bool StepSeries::is_set_up(const Tally& tally) const {
  if (tally.last_call == 1) return calls_ > 1;
  return tally.calls == 1 && 2 * tally.last_call <= calls_ &&
         (tally.last_call <= kUsualWarmUp || tally.first.worker.call.has(&model::Stack::in_optimiser));
}

}  // namespace graphlint::analyzers
