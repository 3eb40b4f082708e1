#include "analyzers/totals.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "analyzers/analysis.h"

namespace graphlint::analyzers {
namespace {

using RunEnding = events::RunEnded::How;
using ProcessEnding = events::ProcessEnded::How;

std::string signal_of(const events::RunEnded& run) {
  return fmt::format("signal {} ({})", run.status, strsignal(static_cast<int>(run.status)));
}

std::string failure_of(const events::RunEnded& run) {
  if (run.how == RunEnding::kTimedOut) return fmt::format("was stopped after {} s by --timeout", run.status);
  if (run.how == RunEnding::kSignalled) return "was killed by " + signal_of(run);
  return run.how == RunEnding::kExited && run.status != 0 ? fmt::format("exited with status {}", run.status) : "";
}

std::string gap_in(const model::ProcessFacts& process) {
  if (process.ending == ProcessEnding::kSizeCap) return "its log reached the size cap";
  if (process.ending == ProcessEnding::kWriteFailed) return "its log could not be written, as when the disk is full";
  const bool was_meant_to_end =
      process.ending == ProcessEnding::kFinished || process.ended_with_its_trace || process.stopped_by_job;
  if (!was_meant_to_end) return "it was killed, crashed, called _exit or is still running";
  return process.incomplete ? "part of what it did could not be seen" : "";
}

void add_process(const model::ProcessFacts& process, Totals& totals) {
  totals.graphs += process.graphs;
  totals.working_graphs += process.working_graphs;
  totals.graphs_never_launched += process.graphs_never_launched;
  totals.nodes += process.nodes;
  totals.launches += process.launches;
  if (!process.started.step.empty()) totals.step = process.started.step;
  totals.step_calls += process.step.calls;
  totals.blind_spots.insert(process.blind_spots.begin(), process.blind_spots.end());
  if (std::string why = gap_in(process); !why.empty()) totals.gaps.push_back({process.name, std::move(why)});
  if (process.ending == ProcessEnding::kCutOff && process.stopped_by_job && process.last_launch &&
      !process.last_launch->finished)
    totals.blind_spots.insert(
        "the program stopped one of its workers before that worker's last launch was seen to end");
}

void add_run(const events::RunEnded& run, Totals& totals) {
  if (totals.program_failure.empty()) totals.program_failure = failure_of(run);
  if (run.how == RunEnding::kInterrupted) totals.interruption = signal_of(run);
  if (run.left_processes)
    totals.blind_spots.insert("processes that the program started outlived it, and what they did later was not seen");
  for (const events::LostProcess& lost : run.lost_processes) {
    if (lost.used_cuda) {
      totals.gaps.push_back({{}, fmt::format("{} used CUDA and was not recorded, because {}", lost.program, lost.why)});
    } else {
      totals.blind_spots.insert(fmt::format("whatever {} did, because {}", lost.program, lost.why));
    }
  }
}

std::string why_no_graphs(const Analysis& analysis, const Totals& totals) {
  if (!analysis.processes.empty()) {
    return totals.gaps.empty() ? "the program used CUDA, but made no graphs"
                               : "the program made no graphs in the part that was recorded";
  }
  if (analysis.cut_off) return "the trace ends before its first process";
  if (std::ranges::any_of(analysis.runs, [](const events::RunEnded& run) { return !run.lost_processes.empty(); }))
    return "the processes that could be recorded made no CUDA calls";
  if (std::ranges::any_of(analysis.runs, &events::RunEnded::recorder_loaded))
    return "the recorder was loaded, but the program made no CUDA calls";
  const bool is_known = !analysis.runs.empty() && !analysis.runs.front().why_not_loaded.empty();
  return "the recorder was never loaded into the program: " +
         (is_known ? analysis.runs.front().why_not_loaded : "something may have cleared LD_PRELOAD");
}

std::string why_no_steps(const Analysis& analysis, const std::string& name) {
  const auto has = [&analysis](auto test) {
    return std::ranges::find_if(analysis.processes, test, &model::ProcessFacts::step);
  };
  std::string why = has([](const auto& step) { return step.idle_calls != 0; }) != analysis.processes.end()
                        ? fmt::format("{} ran, but launched no work outside graphs", name)
                        : fmt::format("no Python function or NVTX range named {} began once CUDA had started", name);
  if (const auto one = has([](const auto& step) { return !step.other_functions.empty(); });
      one != analysis.processes.end())
    why += fmt::format("; functions that repeat and launch work: {}", fmt::join(one->step.other_functions, ", "));
  if (const auto one = has([](const auto& step) { return !step.other_ranges.empty(); });
      one != analysis.processes.end())
    why += fmt::format("; ranges that repeat: {}", fmt::join(one->step.other_ranges, ", "));
  return why;
}

}  // namespace

std::vector<std::string> Totals::why_incomplete() const {
  std::vector<std::string> reasons;
  reasons.reserve(gaps.size());
  for (const Gap& gap : gaps) reasons.push_back(gap.text());
  return reasons;
}

Totals totals_of(const Analysis& analysis) {
  Totals totals{.blind_spots = analysis.blind_spots};
  if (analysis.cut_off) totals.gaps.push_back({{}, "the trace file was cut off"});
  for (const model::ProcessFacts& process : analysis.processes) add_process(process, totals);
  for (const events::RunEnded& run : analysis.runs) add_run(run, totals);
  if (totals.step_calls != 0) return totals;
  if (totals.graphs == 0) totals.why_empty = why_no_graphs(analysis, totals);
  if (!totals.step.empty()) totals.why_empty = why_no_steps(analysis, totals.step);
  return totals;
}

}  // namespace graphlint::analyzers
