#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "analyzers/steps/refusals.h"
#include "analyzers/steps/series.h"
#include "analyzers/steps/stream_order.h"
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
        "graph's launch, an optimiser that is not capturable, an event from outside and a stream that is not joined. "
        "What it freezes or leaves out is a warning: a number, offset, size, buffer or branch that changes between "
        "calls, a stream that was not forked, and what the CPU does to tensors. Set-up that a warm-up removes is a "
        "note, as is a wait behind a test for a capture.",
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
using Tally = StepSeries::Tally;

struct OpenCall {
  StepLog log;
  StreamOrder streams;
  std::map<std::pair<const model::Stack*, Kind>, Obstacle> obstacles;
  Refusals refusals{log, [this](Obstacle obstacle) { add(std::move(obstacle)); }};
  std::uint64_t refused_serial = 0;

  void add(Obstacle obstacle) {
    if (obstacle.is_refused()) refused_serial = obstacle.worker.call.serial;
    obstacles.try_emplace({obstacle.worker.call.stack, obstacle.kind}, std::move(obstacle));
  }
};

// Several functions may have the step's name, and a generator has an entry behind each of its pauses.
struct Entry {
  std::string function;
  std::uint32_t line = 0;  // from the function's first
  auto operator<=>(const Entry&) const = default;
};

Entry entry_of(const model::Step& step) {
  if (step.is_range || step.began.stack == nullptr) return {};
  const auto& frames = step.began.stack->frames;
  const auto own = std::ranges::find(frames, events::Language::kPython, &model::Frame::language);
  return own != frames.end()
             ? Entry{(*own)->file + ":" + std::to_string((*own)->function_line), (*own)->line - (*own)->function_line}
             : Entry{};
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
    // What is refused anyway, as on the legacy stream, needs no second finding for its order.
    if (call.refused_serial != work.action.call.serial) call.streams.on_work(work);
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

  // A record has no stack that could show it to be a backward pass's, so any thread's may be.
  void on_event_in_step(const model::EventUse& use) override {
    if (OpenCall* call = around(use.call)) return call->streams.on_event(use);
    if (use.is_wait) return;
    for (auto& [thread, call] : open_) call.streams.on_event(use);
  }

  void on_capture_asked(const model::Call& question) override {
    if (OpenCall* call = around(question)) call->refusals.on_capture_asked(question);
  }

  void on_uncapturable_optimiser(const model::Call& optimiser) override {
    if (OpenCall* call = around(optimiser)) call->refusals.on_uncapturable_optimiser(optimiser);
  }

  void on_step_ended(const model::Step& step) override {
    auto ended = open_.extract(step.thread);
    if (!ended || ended.mapped().log.actions.empty()) {
      const auto known = series_.find(entry_of(step));
      // A generator that runs out has skipped nothing.
      if (known != series_.end() && known->first.line == 0 && process_.open_captures().empty())
        known->second.add_idle_call();
      return;
    }
    OpenCall& call = ended.mapped();
    if (call.refusals.may_hide_legacy_work())
      findings_.note_blind_spot(
          "whether the step's extensions use the current stream; run it in another to check that");
    if (call.log.is_cut_off)
      findings_.note_blind_spot("what changes in a step of more than 200,000 operators or launches");
    std::vector<Obstacle> obstacles = step.is_whole ? call.streams.obstacles() : std::vector<Obstacle>{};
    for (auto& [key, obstacle] : call.obstacles) obstacles.push_back(std::move(obstacle));
    series_[entry_of(step)].add_call(std::move(obstacles),
                                     step.is_whole && !call.log.is_cut_off ? std::move(call.log) : StepLog{});
  }

  void on_process_end() override {
    std::map<std::string_view, std::uint64_t> most_calls;
    for (auto& [entry, series] : series_) {
      most_calls[entry.function] = std::max(most_calls[entry.function], series.calls());
      const StepSeries::Result result = series.finish();
      for (const Tally& tally : result.obstacles) report(tally, series.calls());
      if (!result.set_up.empty()) report_set_up(result.set_up);
    }
    for (const auto& [function, calls] : most_calls) {
      if (calls < 3)
        findings_.note_blind_spot(
            fmt::format("what changes between calls of {}, which takes three, and it ran {}", name_, times(calls)));
    }
  }

 private:
  OpenCall* around(const model::Call& call) {
    const model::Step* step = process_.steps().around(call);
    return step != nullptr ? &open_[step->thread] : nullptr;
  }

  void report(const Tally& tally, std::uint64_t calls) {
    const Obstacle& obstacle = tally.first;
    const Sighting sighting{.level = obstacle.is_guarded     ? Level::kNote
                                     : obstacle.is_refused() ? Level::kError
                                                             : Level::kWarning,
                            .call = obstacle.worker.call,
                            .variety = obstacle.variety()};
    findings_.report(kInfo, sighting, [&] {
      Finding finding{.message = obstacle.message(name_),
                      .label = obstacle.placed_label(),
                      .details = tally.details,
                      .help = std::string(obstacle.help())};
      if (obstacle.is_guarded)
        finding.details.push_back({"the code has just asked whether it is being captured, so a capture may skip this"});
      if (!obstacle.is_variation() && tally.calls != calls)
        finding.details.push_back({fmt::format("this happens in {} of {} calls", tally.calls, calls)});
      return finding;
    });
  }

  void report_set_up(const std::vector<Tally>& tallies) {
    const Obstacle& first = tallies.front().first;
    findings_.report(kInfo, {.level = Level::kNote, .call = first.worker.call, .variety = "set-up"}, [&] {
      const std::uint64_t calls = std::ranges::max_element(tallies, {}, &Tally::last_call)->last_call;
      Finding finding{.message = fmt::format("{} sets things up when it is first called", name_),
                      .label = first.placed_label(),
                      .help = fmt::format("call it at least {} before the capture; if this comes back later, as "
                                          "logging does, move it out of the step",
                                          times(calls))};
      constexpr std::size_t kMostLines = 4;
      std::set<std::string> lines{where(first.worker.call)};
      for (const Tally& tally : tallies) {
        const model::Call& call = tally.first.worker.call;
        if (lines.size() < kMostLines && lines.insert(where(call)).second)
          finding.details.push_back({fmt::format("also at {}: {}", where(call), tally.first.placed_label()), call});
      }
      return finding;
    });
  }

  const std::string& name_ = process_.facts().started.step;
  StepLogger logger_{process_.memory()};
  std::map<events::ThreadId, OpenCall> open_;
  std::map<Entry, StepSeries> series_;
};

}  // namespace

const RuleEntry& capture_obstacle() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<CaptureObstacle>};
  return kEntry;
}

}  // namespace graphlint::analyzers
