#include "analyzers/compare/reference.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "analyzers/check_trace.h"
#include "analyzers/compare/divergence_report.h"
#include "analyzers/describe.h"
#include "analyzers/operand_words.h"
#include "analyzers/rule.h"
#include "model/process.h"
#include "trace/error.h"

namespace graphlint::analyzers {
namespace {

struct Reference {
  struct Process {
    model::ProcessName name;
    RunLog log;
  };
  std::deque<Process> processes;
  std::vector<std::shared_ptr<const void>> symbols;
  bool is_cut_short = false;

  // Ranks go with ranks, and other processes in their order.
  [[nodiscard]] const RunLog* counterpart_of(const model::ProcessName& name, std::size_t position) const {
    const bool by_rank = name.kind == model::ProcessName::Kind::kRank;
    for (const Process& process : processes) {
      if (process.log.size() != 0 && (by_rank ? process.name == name : position-- == 0)) return &process.log;
    }
    return nullptr;
  }
};

class ReferenceRecorder final : public Rule {
 public:
  ReferenceRecorder(Context context, RunLog& log) : Rule(context), log_(log) {}
  void on_reading(const model::Reading& reading) override { log_.add(reading); }

 private:
  RunLog& log_;
};

class ReferenceComparer final : public Rule {
 public:
  ReferenceComparer(Context context, std::shared_ptr<const Reference> reference)
      : Rule(context), reference_(std::move(reference)), position_(context.earlier_with_values) {}

  void on_reading(const model::Reading& reading) override { log_.add(reading); }

  void on_process_end() override {
    const model::ProcessFacts& facts = process_.facts();
    findings_.keep_alive(reference_);
    findings_.compared.emplace();
    if (facts.launches == 0) return;
    const RunLog* other = reference_->counterpart_of(facts.name, position_);
    if (log_.launches().empty()) {
      return give_up(facts.has(events::Probe::kValues)
                         ? "no launch has fingerprints"
                         : "this trace has no fingerprints; record it with --probe values");
    }
    if (other == nullptr) return give_up(fmt::format("the reference has no fingerprints of {}", facts.name.text()));
    const RunPair pair{log_, *other};
    const RunAlignment alignment = align_runs(pair);
    const RunComparison comparison = compare_runs(pair, alignment);
    findings_.compared = {comparison.launches, comparison.compared};
    if (comparison.divergence) return report_divergence(pair, alignment, comparison, findings_);
    say_what_was_left(alignment, comparison);
  }

 private:
  void give_up(const std::string& why) {
    findings_.note_blind_spot("nothing was compared with the reference, because " + why, true);
  }

  void say_what_was_left(const RunAlignment& alignment, const RunComparison& comparison) {
    const auto count_lone = [](std::span<const RunAlignment::Stretch> launches) {
      return static_cast<std::uint64_t>(std::ranges::count_if(launches, &RunAlignment::Stretch::is_lone));
    };
    const std::span<const RunAlignment::Stretch> launches = alignment.of_launches;
    const std::uint64_t lone = count_lone(launches.subspan(comparison.lone_judged));
    if (lone == launches.size() && !launches.front().is_part)
      return give_up(reference_->is_cut_short ? "it was cut short"
                                              : "it has none of the graphs' work; is it a run of the same program?");
    if (const std::uint64_t judged = count_lone(launches.first(comparison.lone_judged)); judged != 0)
      findings_.note_blind_spot(
          fmt::format("the inside of {}, whose work the reference divides or names otherwise; what other work read "
                      "from them was compared",
                      count_of(judged, "launch")));
    if (lone != 0) {
      findings_.note_blind_spot(fmt::format("{} had no step in the reference{}", count_of(lone, "launch"),
                                            reference_->is_cut_short ? ", which was cut short" : ""),
                                reference_->is_cut_short || 2 * lone > alignment.of_launches.size());
    }
    const auto say = [&](Excuse excuse, const std::string& why, bool hides_too_much = false) {
      if (const std::uint64_t count = comparison.excused.at(static_cast<std::size_t>(excuse)); count != 0)
        findings_.note_blind_spot(
            fmt::format("{} in launches could not be compared, because {}", count_of(count, "result"), why),
            hides_too_much);
    };
    say(Excuse::kOtherInput, "the runs were given other inputs" + where_inputs_part(comparison),
        comparison.excused[static_cast<std::size_t>(Excuse::kOtherInput)] > comparison.compared);
    say(Excuse::kRandom, "of a random draw");
    say(Excuse::kRounding, "rounding tipped a choice or was amplified");
    say(Excuse::kUntyped, "memory of unknown type differs, which may be rounding");
    if (comparison.differing != 0) {
      findings_.note_blind_spot(fmt::format(
          "any use of {} in launches that differed from the reference, such as {}; unused, a difference is harmless",
          count_of(comparison.differing, "result"), place_of(comparison.first_differing)));
    }
    if (comparison.parted_at != RunLog::kNone) {
      findings_.note_blind_spot(
          fmt::format("{} {}, where the program reads integers that differ for such a reason",
                      comparison.ends_there ? "the comparison ends at" : "any fault but a frozen argument after",
                      where(log_.site(comparison.parted_at).worker.call)));
    }
    if (comparison.compared == 0) give_up("no result of a launch could be");
  }

  [[nodiscard]] std::string where_inputs_part(const RunComparison& comparison) const {
    return comparison.first_other_input != RunLog::kNone ? ", first in " + place_of(comparison.first_other_input) : "";
  }

  // Of a node's value.
  [[nodiscard]] std::string place_of(RunLog::Index value) const {
    const RunLog::Index item = log_.value(value).item;
    const model::Worker& worker = log_.site(item).worker;
    return fmt::format("{} of {} at {}, in {}", describe_value(log_, value), describe(worker), where(worker.call),
                       name_of(log_.launches()[log_.item(item).launch].launched));
  }

  std::shared_ptr<const Reference> reference_;
  std::size_t position_;
  RunLog log_;
};

}  // namespace

ExtraRule compare_with(const trace::Path& reference, const trace::ReadOptions& read_options,
                       const model::UserCode& user_code) {
  return compare_with(
      reference.string(), [&](const AnalysisOptions& options) { return check_trace(reference, read_options, options); },
      user_code);
}

ExtraRule compare_with(const std::string& name, const std::function<Analysis(const AnalysisOptions&)>& check,
                       const model::UserCode& user_code) {
  const auto reference = std::make_shared<Reference>();
  const auto record = [&reference](Rule::Context context) {
    reference->processes.push_back({context.process.facts().name, {}});
    return std::make_unique<ReferenceRecorder>(context, reference->processes.back().log);
  };
  Analysis analysis = check({.user_code = user_code, .extra_rule = record, .has_only_extra_rule = true});
  if (std::ranges::all_of(reference->processes,
                          [](const Reference::Process& process) { return process.log.size() == 0; }))
    throw Error(fmt::format(
        "{} has no fingerprints to compare with; record it with graphlint run --probe values --no-check", name));
  const Totals totals = totals_of(analysis);
  reference->is_cut_short = !totals.gaps.empty() || !totals.program_failure.empty() || !totals.interruption.empty();
  reference->symbols = std::move(analysis.symbols);
  return [reference](Rule::Context context) { return std::make_unique<ReferenceComparer>(context, reference); };
}

}  // namespace graphlint::analyzers
