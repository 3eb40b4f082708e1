#include "analyzers/analysis.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <iterator>

#include "analyzers/findings.h"

namespace graphlint::analyzers {
namespace {

using RunEnding = events::RunEnded::How;
using ProcessEnding = events::ProcessEnded::How;

template <class T>
void append(std::vector<T>& into, std::vector<T>& more) {
  std::ranges::move(more, std::back_inserter(into));
}

std::string failure_of(const events::RunEnded& run) {
  if (run.how == RunEnding::kTimedOut) return fmt::format("was stopped after {} s by --timeout", run.status);
  if (run.how == RunEnding::kSignalled)
    return fmt::format("was killed by signal {} ({})", run.status, strsignal(static_cast<int>(run.status)));
  return run.how == RunEnding::kExited && run.status != 0 ? fmt::format("exited with status {}", run.status) : "";
}

std::string why_incomplete(const model::ProcessFacts& process) {
  switch (process.ending) {
    case ProcessEnding::kFinished:
      return process.incomplete ? "part of what it did could not be seen" : "";
    case ProcessEnding::kSizeCap:
      return "its log reached the size cap";
    case ProcessEnding::kWriteFailed:
      return "its log could not be written, as when the disk is full";
    default:
      return "it was killed, crashed, called _exit or is still running";
  }
}

}  // namespace

void MergedAnalysis::add(Analysis more) {
  for (Finding& finding : more.findings) add(std::move(finding));
  append(all_.processes, more.processes);
  append(all_.runs, more.runs);
  append(all_.graphs, more.graphs);
  append(all_.symbols, more.symbols);
  all_.blind_spots.merge(more.blind_spots);
  all_.cut_off |= more.cut_off;
}

void MergedAnalysis::add(Finding finding) {
  const std::string place = place_key(finding.call) + (finding.call.stack != nullptr ? "" : finding.input);
  const auto [entry, is_new] = by_place_.try_emplace({finding.rule, place}, Known{all_.findings.size(), {}});
  Finding& known = is_new ? all_.findings.emplace_back(Finding{.occurrences = 0}) : all_.findings[entry->second.index];
  std::vector<std::string> processes = std::move(known.processes);
  for (const std::string& process : finding.processes) {
    if (entry->second.processes.insert(process).second) processes.push_back(process);
  }
  const std::uint64_t occurrences = known.occurrences + finding.occurrences;
  if (is_new || finding.level > known.level) known = std::move(finding);
  known.processes = std::move(processes);
  known.occurrences = occurrences;
}

Totals totals_of(const Analysis& analysis) {
  Totals totals{.blind_spots = analysis.blind_spots};
  if (analysis.cut_off) totals.why_incomplete.emplace_back("the trace file was cut off");
  for (const model::ProcessFacts& process : analysis.processes) {
    totals.graphs += process.graphs;
    totals.graphs_never_launched += process.graphs_never_launched;
    totals.nodes += process.nodes;
    totals.launches += process.launches;
    totals.blind_spots.insert(process.blind_spots.begin(), process.blind_spots.end());
    const std::string why = why_incomplete(process);
    const bool is_told = process.ending == ProcessEnding::kCutOff && process.ended_with_its_trace;
    if (!why.empty() && !is_told) totals.why_incomplete.push_back(fmt::format("{}: {}", process.label, why));
  }
  for (const events::RunEnded& run : analysis.runs) {
    if (totals.program_failure.empty()) totals.program_failure = failure_of(run);
    if (run.left_processes)
      totals.blind_spots.insert("processes that the program started outlived it, and what they did later was not seen");
  }
  if (totals.graphs != 0) return totals;
  if (!analysis.processes.empty()) {
    totals.why_empty = totals.why_incomplete.empty() ? "the program used CUDA, but made no graphs"
                                                     : "the program made no graphs in the part that was recorded";
  } else if (analysis.cut_off) {
    totals.why_empty = "the trace ends before its first process";
  } else if (std::ranges::any_of(analysis.runs, &events::RunEnded::recorder_loaded)) {
    totals.why_empty = "the recorder was loaded, but the program made no CUDA calls";
  } else {
    const bool is_known = !analysis.runs.empty() && !analysis.runs.front().why_not_loaded.empty();
    totals.why_empty = "the recorder was never loaded into the program: " +
                       (is_known ? analysis.runs.front().why_not_loaded : "something may have cleared LD_PRELOAD");
  }
  return totals;
}

}  // namespace graphlint::analyzers
