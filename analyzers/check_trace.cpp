#include "analyzers/check_trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "analyzers/catalogue.h"
#include "analyzers/rule.h"
#include "analyzers/steps/census.h"
#include "analyzers/unseen_allocators.h"
#include "model/process.h"
#include "trace/outcomes.h"
#include "trace/reader.h"

namespace graphlint::analyzers {
namespace {

// The model of one process, with everything that watches it.
class ProcessCheck {
 public:
  ProcessCheck(model::ProcessFacts facts, const AnalysisOptions& options, std::uint32_t first_graph,
               std::size_t earlier_with_values)
      : facts_(std::move(facts)), process_(facts_, *symbols_, options.user_code, first_graph) {
    if (options.extra_rule)
      process_.add_observer(*rules_.emplace_back(options.extra_rule({process_, findings_, earlier_with_values})));
    if (options.has_only_extra_rule) return;
    for (const RuleEntry* rule : all_rules()) {
      if (rule->make == nullptr) continue;
      if (!facts_.has(rule->needs) && facts_.started.pid != 0) {
        facts_.note_blind_spot(fmt::format("{} lacks facts that this trace's recorder could not see", rule->info.id));
      }
      process_.add_observer(*rules_.emplace_back(rule->make({process_, findings_})));
    }
    process_.add_observer(unseen_allocators_);
    if (!facts_.started.step.empty()) process_.add_observer(census_.emplace(process_, facts_.step));
    if (options.keep_graphs != KeepGraphs::kNo) process_.add_observer(catalogue_.emplace());
  }

  model::Process& process() { return process_; }

  Analysis finish(const events::ProcessEnded& ended, bool with_its_trace) {
    facts_.ended_with_its_trace = with_its_trace;
    findings_.note_process_end();
    process_.finish(ended);
    for (const std::string& text : findings_.blind_spots()) facts_.note_blind_spot(text, findings_.is_incomplete());
    facts_.compared = findings_.compared;
    Analysis analysis{.findings = findings_.take(),
                      .processes = {facts_},
                      .source_files = symbols_->user_files(),
                      .symbols = {symbols_}};
    for (Finding& finding : analysis.findings) finding.processes = {facts_.name};
    if (findings_.other_symbols()) analysis.symbols.push_back(findings_.other_symbols());
    if (catalogue_) analysis.graphs = catalogue_->take();
    return analysis;
  }

 private:
  model::ProcessFacts facts_;
  std::shared_ptr<model::Symbols> symbols_ = std::make_shared<model::Symbols>();
  model::Process process_;
  Findings findings_{&process_.tests()};
  std::vector<std::unique_ptr<Rule>> rules_;
  UnseenAllocators unseen_allocators_{findings_};
  std::optional<StepCensus> census_;
  std::optional<Catalogue> catalogue_;
};

}  // namespace

class Checker::Handler final : public trace::RecordSink {
 public:
  explicit Handler(AnalysisOptions options) : options_(std::move(options)) {}

  void record(std::uint8_t kind, events::Bytes payload) override { dispatcher_.dispatch(*this, kind, payload); }

  template <class Event>
  void apply(const Event& event) {
    if (!current_) throw DamagedTrace("it has an event outside any process");
    current_->process().apply(event);
  }

  void apply(const events::CallFailed& failed) { apply(model::FailedCall{failed, outcomes.withdrawn_kind()}); }
  void apply(const events::RunEnded& run) { run_ = run; }
  void apply(const events::TraceEnded& /*ended*/) { has_ended_ = true; }
  static void apply(const events::CodeLoaded& /*loaded*/) {
    throw DamagedTrace("it has a record that only raw logs have");
  }
  static void apply(const events::RawStackDefined& /*stack*/) {
    throw DamagedTrace("it has a record that only raw logs have");
  }

  void apply(const events::ProcessStarted& started) {
    constexpr std::size_t kMostProcesses = 100'000, kLongestName = 256;
    if (current_) throw DamagedTrace("one process begins inside another");
    if (++process_count_ > kMostProcesses) throw DamagedTrace("it has more than the limit of 100,000 processes");
    if (started.program.size() + started.rank.size() + started.capabilities.size() + started.step.size() >
        4 * kLongestName)
      throw DamagedTrace("a process's name is too long");
    const auto name = model::ProcessName::of(started.rank, static_cast<std::uint32_t>(process_count_));
    current_ = std::make_unique<ProcessCheck>(model::ProcessFacts{.name = name, .started = started}, options_,
                                              next_graph_, with_values_);
  }

  void apply(const events::ProcessEnded& ended) {
    if (!current_) throw DamagedTrace("a process ends that never began");
    // A signal that graphlint passed on is a normal end, and so are the kills of workers that follow it.
    const bool was_stopped = run_ && run_->how == events::RunEnded::How::kInterrupted;
    end_process(ended, was_stopped);
  }

  Analysis finish() {
    outcomes.flush();
    if (current_) end_process({events::ProcessEnded::How::kCutOff}, true);
    Analysis analysis = merged_.take();
    analysis.cut_off = !has_ended_;
    if (run_) analysis.runs = {*run_};
    return analysis;
  }

  trace::Outcomes outcomes{*this};  // where the records enter

 private:
  void end_process(const events::ProcessEnded& ended, bool with_its_trace) {
    Analysis finished = std::exchange(current_, nullptr)->finish(ended, with_its_trace);
    next_graph_ += finished.processes.front().graphs;
    const model::ProcessFacts::Kept& kept = finished.processes.front().kept;
    with_values_ += kept.launches + kept.eager_actions != 0 ? 1 : 0;
    merged_.add(std::move(finished));
  }

  AnalysisOptions options_;
  trace::Dispatcher<Handler> dispatcher_;
  std::optional<events::RunEnded> run_;
  MergedAnalysis merged_{options_.keep_graphs};
  std::size_t process_count_ = 0, with_values_ = 0;
  std::unique_ptr<ProcessCheck> current_;
  std::uint32_t next_graph_ = 1;
  bool has_ended_ = false;
};

Checker::Checker(AnalysisOptions options) : handler_(std::make_unique<Handler>(std::move(options))) {}
Checker::~Checker() = default;

void Checker::record(std::uint8_t kind, events::Bytes payload) { handler_->outcomes.record(kind, payload); }

Analysis Checker::finish() { return handler_->finish(); }

Analysis check_trace(const trace::Path& path, const trace::ReadOptions& read_options, const AnalysisOptions& options) {
  try {
    Checker checker(options);
    trace::read_trace(path, read_options, checker);
    Analysis analysis = checker.finish();
    for (Finding& finding : analysis.findings) finding.input = path.string();
    return analysis;
  } catch (const std::bad_alloc&) {
    throw Error(path.string() + " cannot be checked in the memory that is available");
  }
}

}  // namespace graphlint::analyzers
