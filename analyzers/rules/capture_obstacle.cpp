#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analyzers/describe.h"
#include "analyzers/identity.h"
#include "analyzers/rule.h"
#include "analyzers/steps/refusals.h"
#include "analyzers/steps/variation.h"
#include "model/process.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "capture-obstacle",
    .level = Level::kError,
    .summary = "An eager step does something that a capture would refuse, or would silently freeze.",
    .what_happens =
        "With run --step NAME, each such line is listed from one run. What a capture refuses is an error: a wait, a "
        "read-back, a shape that depends on data, a pageable or blocking copy, the legacy stream, an allocation, a "
        "graph's launch and an optimiser that is not capturable. What it freezes is a warning: a number, offset, size, "
        "buffer or branch that changes between calls, and what the CPU does to tensors. Set-up that a warm-up removes "
        "is a note.",
    .why = "A capture records the GPU's work once, without running it, and none of the host's.",
    .bug = R"code(def decode(position):
    if logits.sum() > 40:
        logits = logits / 2
    history[position] = logits)code",
    .fix = R"code(def decode():
    logits = torch.where(logits.sum() > 40, logits / 2, logits)
    history.index_copy_(0, position, logits)
    position.add_(1))code",
    .stays_quiet =
        "Work outside the step, random draws, temporaries, and work that only inherits a change. What follows from a "
        "read-back is named there.",
};

using Kind = Obstacle::Kind;

// How one action has changed from call to call.
struct Trend {
  Variation latest;
  std::uint64_t changes = 0, equal_changes = 0;
  bool is_unexplained = false;

  void add(Variation variation) {
    constexpr double kRounding = 1e-3;
    const bool is_equal = std::abs(variation.change - latest.change) < kRounding * std::abs(variation.change);
    equal_changes += changes++ != 0 && is_equal ? 1 : 0;
    is_unexplained |= !variation.read_back && !variation.may_be_padding;
    latest = std::move(variation);
  }
  [[nodiscard]] bool is_obstacle() const {
    return is_unexplained || (equal_changes >= 2 && 2 * equal_changes >= changes);
  }
};

// One kind of obstacle at one line.
struct Tally {
  Obstacle first;
  std::uint64_t calls = 0, last_call = 0;
  std::vector<Detail> consequences{};
};

// The calls of one function, or of the range.
struct Series {
  std::uint64_t calls = 0;
  StepLog previous;
  std::map<std::pair<std::string, Kind>, Tally> tallies;
  std::map<std::pair<std::size_t, Kind>, Trend> trends;
};

struct OpenCall {
  StepLog log;
  std::map<std::pair<const model::Stack*, Kind>, Obstacle> obstacles;
  Refusals refusals{log, [this](Obstacle obstacle) { add(std::move(obstacle)); }};

  void add(Obstacle obstacle) {
    obstacles.try_emplace({obstacle.worker.call.stack, obstacle.kind}, std::move(obstacle));
  }
};

// Several functions may have the step's name.
std::string function_of(const model::Step& step) {
  if (step.is_range || step.began.stack == nullptr) return "";
  const auto& frames = step.began.stack->frames;
  const auto own = std::ranges::find(frames, events::Language::kPython, &model::Frame::language);
  return own != frames.end() ? (*own)->file + ":" + std::to_string((*own)->function_line) : "";
}

class CaptureObstacle final : public Rule {
 public:
  using Rule::Rule;

  void on_work(const model::Work& work) override {
    if (name_.empty()) return Rule::on_work(work);
    const model::Step* step = process_.steps().around(work.action.call);
    if (step == nullptr) return;
    OpenCall& call = open_[step->thread];
    logger_.add(work.action, *step, call.log);
    call.refusals.on_work(work);
  }

  void on_wait(const model::Call& wait) override {
    if (name_.empty()) return Rule::on_wait(wait);
    if (const model::Step* step = process_.steps().around(wait))
      open_[step->thread].refusals.on_wait(wait, logger_.line_of(wait, *step));
  }

  void on_allocation(const model::Allocation& allocation) override {
    if (name_.empty()) return Rule::on_allocation(allocation);
    OpenCall* call = around(allocation.made);
    if (call == nullptr) return;
    if (!call->log.is_cut_off) call->log.new_buffers.push_back(allocation.number);
    call->refusals.on_allocation(allocation);
  }

  void on_launch(const model::Launch& launch) override {
    if (name_.empty()) return Rule::on_launch(launch);
    if (OpenCall* call = around(launch.call))
      call->add({Kind::kGraphLaunch, {.call = launch.call}, "launches " + name_of(launch.executable.info())});
  }

  void on_release_in_step(const model::Allocation& allocation) override {
    if (OpenCall* call = around(allocation.released.value_or(model::Call{}))) call->refusals.on_release(allocation);
  }

  void on_host_effect(const model::HostEffect& effect) override {
    if (OpenCall* call = around(effect.call)) call->refusals.on_host_effect(effect);
  }

  void on_uncapturable_optimiser(const model::Call& optimiser) override {
    if (OpenCall* call = around(optimiser)) call->refusals.on_uncapturable_optimiser(optimiser);
  }

  void on_step_ended(const model::Step& step) override {
    auto ended = open_.extract(step.thread);
    if (!ended || ended.mapped().log.actions.empty()) return;
    OpenCall& call = ended.mapped();
    Series& series = series_[function_of(step)];
    ++series.calls;
    for (auto& [key, obstacle] : call.obstacles) count(std::move(obstacle), series);
    if (call.refusals.may_hide_legacy_work())
      findings_.note_blind_spot(
          "whether the step's extensions use the current stream; run it in another to check that");
    if (call.log.is_cut_off)
      findings_.note_blind_spot("what changes in a step of more than 200,000 operators or launches");
    if (!step.is_whole || call.log.is_cut_off) return;
    if (!series.previous.actions.empty()) compare(call.log, series);
    series.previous = std::move(call.log);
  }

  void on_process_end() override {
    for (auto& [function, series] : series_) {
      if (series.calls < 3) {
        findings_.note_blind_spot(fmt::format("what changes between calls of {}, which takes three, and one ran {}",
                                              name_, times(series.calls)));
      }
      for (const auto& [place, trend] : series.trends) settle(trend, series);
      report(series);
    }
  }

 private:
  OpenCall* around(const model::Call& call) {
    const model::Step* step = process_.steps().around(call);
    return step != nullptr ? &open_[step->thread] : nullptr;
  }

  static Tally& tally_of(const Obstacle& obstacle, Series& series) {
    Tally& tally =
        series.tallies.try_emplace({place_key(obstacle.worker.call), obstacle.kind}, Tally{obstacle}).first->second;
    if (obstacle.worker.call.serial < tally.first.worker.call.serial) tally.first = obstacle;
    return tally;
  }

  static void count(Obstacle obstacle, Series& series, std::uint64_t call = 0) {
    Tally& tally = tally_of(obstacle, series);
    call = call != 0 ? call : series.calls;
    // What the first call did there may have been set-up.
    if (tally.last_call == 1 && call != 1) tally.first = std::move(obstacle);
    tally.calls += std::exchange(tally.last_call, call) != call ? 1 : 0;
  }

  // The first call differs in many ways, of which only its extra work is worth a word.
  static void compare(const StepLog& log, Series& series) {
    for (Variation& variation : find_variations(series.previous, log)) {
      const Kind kind = variation.obstacle.kind;
      if (series.calls > 2) {
        series.trends[{variation.place, kind}].add(std::move(variation));
      } else if (kind == Kind::kControlFlow && !variation.read_back &&
                 variation.obstacle.worker.call.serial < log.began) {
        count(std::move(variation.obstacle), series, 1);
      }
    }
  }

  static void settle(const Trend& trend, Series& series) {
    constexpr std::size_t kMostConsequences = 2;
    const Obstacle& obstacle = trend.latest.obstacle;
    if (trend.is_obstacle()) {
      Tally& tally = tally_of(obstacle, series);
      tally.calls = std::max(tally.calls, trend.changes);
      tally.last_call = series.calls;
      return;
    }
    if (!trend.latest.read_back) return;
    for (const Kind kind : {Kind::kReadBack, Kind::kShapeFromData}) {
      const auto cause = series.tallies.find({place_key(*trend.latest.read_back), kind});
      if (cause != series.tallies.end() && cause->second.consequences.size() < kMostConsequences) {
        cause->second.consequences.push_back(
            {fmt::format("after it, at {}: {}", where(obstacle.worker.call), obstacle.label), obstacle.worker.call});
      }
    }
  }

  // A compiler may need a second call, and an optimiser sets itself up in the first step that is not skipped.
  static bool is_set_up(const Tally& tally, const Series& series) {
    constexpr std::uint64_t kUsualWarmUp = 3;
    if (tally.last_call == 1) return series.calls > 1;
    return tally.calls == 1 && !tally.first.is_variation() && 2 * tally.last_call <= series.calls &&
           (tally.last_call <= kUsualWarmUp || tally.first.worker.call.has(&model::Stack::in_optimiser));
  }

  void report(const Series& series) {
    std::vector<const Tally*> tallies, set_up;
    for (const auto& [key, tally] : series.tallies) (is_set_up(tally, series) ? set_up : tallies).push_back(&tally);
    const auto order = [](const Tally* tally) {
      return std::pair(!tally->first.is_refused(), tally->first.worker.call.serial);
    };
    std::ranges::sort(tallies, {}, order);
    std::ranges::sort(set_up, {}, order);
    for (const Tally* tally : tallies) {
      const Obstacle& obstacle = tally->first;
      const Sighting sighting{.level = obstacle.is_refused() ? Level::kError : Level::kWarning,
                              .call = obstacle.worker.call,
                              .variety = obstacle.variety()};
      findings_.report(kInfo, sighting, [&] {
        Finding finding{.message = obstacle.message(name_),
                        .label = obstacle.label,
                        .details = tally->consequences,
                        .help = std::string(obstacle.help())};
        if (!obstacle.is_variation() && tally->calls != series.calls)
          finding.details.push_back({fmt::format("this happens in {} of {} calls", tally->calls, series.calls)});
        return finding;
      });
    }
    if (!set_up.empty()) report_set_up(set_up);
  }

  void report_set_up(const std::vector<const Tally*>& tallies) {
    const Obstacle& first = tallies.front()->first;
    findings_.report(kInfo, {.level = Level::kNote, .call = first.worker.call, .variety = "set-up"}, [&] {
      const std::uint64_t calls = std::ranges::max(tallies, {}, &Tally::last_call)->last_call;
      Finding finding{.message = fmt::format("{} sets things up when it is first called", name_),
                      .label = first.label,
                      .help = fmt::format("call it at least {} before the capture", times(calls))};
      constexpr std::size_t kMostLines = 4;
      std::set<std::string> lines{where(first.worker.call)};
      for (const Tally* tally : tallies) {
        const model::Call& call = tally->first.worker.call;
        if (lines.size() < kMostLines && lines.insert(where(call)).second)
          finding.details.push_back({fmt::format("also at {}: {}", where(call), tally->first.label), call});
      }
      return finding;
    });
  }

  const std::string& name_ = process_.facts().started.step;
  StepLogger logger_{process_.memory()};
  std::map<events::ThreadId, OpenCall> open_;
  std::map<std::string, Series> series_;
};

}  // namespace

const RuleEntry& capture_obstacle() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<CaptureObstacle>};
  return kEntry;
}

}  // namespace graphlint::analyzers
