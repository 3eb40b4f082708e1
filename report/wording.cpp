#include "report/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/describe.h"
#include "report/place.h"

namespace graphlint::report {
namespace {

using analyzers::count_of;
using analyzers::Finding;
using analyzers::Level;

std::string callers_of(const model::Call& call, const Sources& sources) {
  constexpr std::size_t kMostCallers = 3;
  const std::vector<const model::Frame*> frames = frames_of(call);
  std::vector<std::string> callers;
  for (auto next = std::ranges::find(frames, call.location()); next != frames.end(); ++next) {
    const model::Frame& frame = **next;
    if (&frame == call.location() || frame.owner != model::Frame::Owner::kUser) continue;
    if (callers.size() == kMostCallers) return join(callers, ", from ") + ", and so on";
    callers.push_back(fmt::format("{}:{}", sources.path_of(frame.file), frame.line));
  }
  return join(callers, ", from ");
}

std::string describe_tests(const std::set<std::string>& tests) {
  constexpr std::size_t kMostNamed = 5;
  if (tests.size() == 1) return "in the test " + *tests.begin();
  const std::vector<std::string> named(tests.begin(), std::next(tests.begin(), std::min(tests.size(), kMostNamed)));
  return fmt::format("in {} tests: {}{}", tests.size(), join(named, ", "),
                     tests.size() > kMostNamed ? ", and more" : "");
}

// Empty for a fault that happened once, in the only process.
std::string spread_of(const Finding& finding, const analyzers::Analysis& analysis) {
  std::string spread;
  if (finding.occurrences > finding.faults * std::max<std::size_t>({finding.processes.size(), finding.tests.size(), 1}))
    spread += " " + analyzers::times(finding.occurrences);
  const bool has_rank = !finding.processes.empty() && finding.processes.front().kind == model::ProcessName::Kind::kRank;
  const bool has_several = analysis.processes.size() > std::max<std::size_t>(analysis.runs.size(), 1);
  // Which of pytest's workers takes a test is chance.
  if (finding.call.stack != nullptr && !finding.processes.empty() &&
      (has_rank || (has_several && finding.tests.empty())))
    spread += " in " + describe_processes(finding.processes);
  if (finding.call.stack != nullptr && analysis.runs.size() > 1)
    spread += fmt::format("{} first in {}", spread.empty() ? "" : ",", trace::Path(finding.input).filename().string());
  return spread.empty() ? "" : "seen" + spread;
}

std::string last_launch_of(const model::ProcessFacts& process) {
  if (!process.stalls.empty()) {
    const model::ProcessFacts::Stall& stall = process.stalls.front();
    return fmt::format("{} stands in launch {} of graph {}, in {} at {}", process.name.text(), stall.launch,
                       stall.graph, analyzers::describe(stall.node), analyzers::where(stall.node.call));
  }
  if (!process.last_launch) return process.name.text() + " had launched no graph";
  const model::ProcessFacts::LastLaunch& launch = *process.last_launch;
  return fmt::format("{} last launched graph {}{}, and {}", process.name.text(), launch.graph,
                     launch.call.location() != nullptr ? " at " + analyzers::where(launch.call) : "",
                     launch.finished ? "that launch finished" : "that launch was not seen to finish");
}

std::string fingerprints_of(const std::vector<model::ProcessFacts>& processes) {
  std::uint64_t launches = 0, kept = 0, eager_actions = 0;
  std::vector<std::string> ranges;
  for (const model::ProcessFacts& process : processes) {
    launches += process.launches;
    kept += process.kept.launches;
    eager_actions += process.kept.eager_actions;
    for (const auto& [graph, range] : process.kept.of_first_graphs) {
      if (ranges.size() < model::ProcessFacts::Kept::kMostGraphs)
        ranges.push_back(fmt::format("{}-{} of graph {}", range.first, range.last, graph));
    }
  }
  const std::string which = kept != launches && kept != 0 ? " (" + join(ranges, ", ") + ")" : "";
  return fmt::format("fingerprints were kept for {} of {}{} and {}", kept, count_of(launches, "launch"), which,
                     count_of(eager_actions, "eager action"));
}

// Empty if there is nothing to say.
std::string comparison_of(const Report& report) {
  std::optional<model::ComparedCounts> all;
  for (const model::ProcessFacts& process : report.analysis.processes) {
    if (!process.compared) continue;
    if (!all) all.emplace();
    all->launches += process.compared->launches;
    all->results += process.compared->results;
  }
  if (all)
    return fmt::format("{} in {} of {} were compared with the reference", count_of(all->results, "result"),
                       all->launches, count_of(report.totals.launches, "launch"));
  const analyzers::Totals& totals = report.totals;
  if (totals.launches == 0 || !totals.gaps.empty() || !report.analysis.findings.empty() || !report.accepted.empty())
    return "";
  return "values were not compared; for that, record a run without graphs with --probe values, and pass it as "
         "--against";
}

// Empty without that probe.
std::string footprints_of(const Report& report) {
  std::optional<model::ProcessFacts::Measured> all;
  for (const model::ProcessFacts& process : report.analysis.processes) {
    if (!process.has(events::Probe::kFootprints)) continue;
    if (!all) all.emplace();
    all->launches += process.measured.launches;
    all->eager_kernels += process.measured.eager_kernels;
    all->kernels += process.measured.kernels;
    all->with_unseen_accesses += process.measured.with_unseen_accesses;
  }
  if (!all) return "";
  const std::string unseen = fmt::format("; tensor copies or textures, whose bytes are not seen, are in {} of the {}",
                                         all->with_unseen_accesses, count_of(all->kernels, "kernel"));
  return fmt::format("footprints were measured for {} of {} and {}{}", all->launches,
                     count_of(report.totals.launches, "launch"), count_of(all->eager_kernels, "eager kernel"),
                     all->with_unseen_accesses != 0 ? unseen : "");
}

std::string duration_of(std::uint64_t nanoseconds) {
  const double microseconds = static_cast<double>(nanoseconds) / 1e3;
  return microseconds < 1e3 ? fmt::format("{:.0f} us", microseconds) : fmt::format("{:.1f} ms", microseconds / 1e3);
}

// Ranks are alike, so one of them speaks for all. Empty if no call has ended.
std::string saving_of(const std::vector<model::ProcessFacts>& processes) {
  const auto busiest =
      std::ranges::max_element(processes, {}, [](const auto& process) { return process.step.launches; });
  if (busiest == processes.end() || busiest->step.launches == 0) return "";
  const model::ProcessFacts::StepFacts& step = busiest->step;
  return fmt::format(
      "a graph of {} would replace {}, and save at most the {} that the host is busy in a call of {}; "
      "recording adds to both times",
      busiest->started.step, count_of(step.launches, "launch"),
      duration_of(step.nanoseconds - step.waiting_nanoseconds), duration_of(step.nanoseconds));
}

// 64 ranks that were killed together make one line.
std::vector<std::string> merge_gaps(const std::vector<analyzers::Gap>& gaps) {
  std::vector<std::string> merged;
  std::map<std::string, std::vector<model::ProcessName>> processes_by_reason;
  for (const auto& [process, why] : gaps)
    process ? processes_by_reason[why].push_back(*process) : merged.push_back(why);
  for (const auto& [why, processes] : processes_by_reason) merged.push_back(describe_processes(processes) + ": " + why);
  return merged;
}

std::string count_findings(const Report& report) {
  std::vector<std::string> counts;
  for (const Level level : {Level::kError, Level::kWarning, Level::kNote}) {
    const auto count = static_cast<std::uint64_t>(std::ranges::count(report.analysis.findings, level, &Finding::level));
    if (count != 0) counts.push_back(count_of(count, name_of(level)));
  }
  if (!report.unmet_expectations.empty())
    counts.push_back(count_of(report.unmet_expectations.size(), "unmet expectation"));
  if (counts.empty()) counts.emplace_back(report.accepted.empty() ? "no findings" : "no new findings");
  using By = AcceptedFinding::By;
  if (const auto count = std::ranges::count(report.accepted, By::kBaseline, &AcceptedFinding::by))
    counts.push_back(fmt::format("{} in the baseline", count));
  if (const auto count = std::ranges::count(report.accepted, By::kSuppression, &AcceptedFinding::by))
    counts.push_back(fmt::format("{} suppressed", count));
  return join(counts, ", ");
}

}  // namespace

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) joined.append(&part == parts.data() ? "" : separator).append(part);
  return joined;
}

std::string displayed_code(std::string_view code) {
  constexpr std::size_t kLongestLine = 400;
  std::string shown;
  for (const char letter : code.substr(0, kLongestLine))
    shown += letter == '\t' ? std::string_view("    ") : std::string_view(&letter, 1);
  return code.size() > kLongestLine ? shown + "..." : shown;
}

std::string describe_ranges(const std::set<std::uint32_t>& numbers) {
  std::vector<std::string> ranges;
  for (auto next = numbers.begin(); next != numbers.end();) {
    const std::uint32_t first = *next;
    std::uint32_t last = first;
    while (++next != numbers.end() && *next == last + 1) ++last;
    ranges.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  return join(ranges, ", ");
}

std::string describe_processes(const std::vector<model::ProcessName>& processes) {
  using Kind = model::ProcessName::Kind;
  std::map<Kind, std::set<std::uint32_t>> numbers_by_kind;
  std::vector<std::string> groups;
  for (const model::ProcessName& process : processes) {
    if (process.number) {
      numbers_by_kind[process.kind].insert(*process.number);
    } else {
      groups.push_back(process.text());
    }
  }
  for (const auto& [kind, numbers] : numbers_by_kind) {
    const char* const noun =
        numbers.size() > 1 ? (kind == Kind::kRank ? "ranks" : "processes") : (kind == Kind::kRank ? "rank" : "process");
    groups.push_back(fmt::format("{} {}", noun, describe_ranges(numbers)));
  }
  return join(groups, " and ");
}

std::vector<std::string> explanation_of(const Finding& finding, const Report& report) {
  std::vector<std::string> lines;
  for (const analyzers::Detail& detail : finding.details) lines.push_back(detail.text);
  if (const std::string callers = callers_of(finding.call, report.sources); !callers.empty())
    lines.push_back("called from " + callers);
  if (!finding.tests.empty()) lines.push_back(describe_tests(finding.tests));
  if (std::string spread = spread_of(finding, report.analysis); !spread.empty()) lines.push_back(std::move(spread));
  if (!finding.help.empty()) lines.push_back("help: " + finding.help);
  if (const model::Frame* frame = finding.call.location(); frame != nullptr && frame->line == 0)
    lines.push_back(fmt::format("to get source lines, build {} with -g and do not strip it", frame->module));
  return lines;
}

std::vector<std::string> full_text_of(const Finding& finding, const Report& report) {
  std::vector<std::string> lines = explanation_of(finding, report);
  if (!finding.label.empty()) lines.insert(lines.begin(), "here: " + finding.label);
  lines.insert(lines.begin(), finding.message);
  return lines;
}

std::vector<Notice> notices_of(const Report& report) {
  const analyzers::Totals& totals = report.totals;
  std::vector<Notice> notices;
  for (const BaselineEntry& entry : report.no_longer_firing) {
    const std::string which =
        entry.about.empty() ? fmt::format("in {}{}", entry.function.empty() ? "" : entry.function + ", ", entry.file)
                            : join(entry.about, "; ");
    notices.push_back({Level::kNote, fmt::format("a baseline entry no longer fires: {} {}", entry.rule, which)});
  }
  for (const std::string& hint : report.hints) notices.push_back({Level::kNote, hint});
  if (std::ranges::any_of(report.analysis.processes,
                          [](const auto& process) { return process.has(events::Probe::kValues); }))
    notices.push_back({Level::kNote, fingerprints_of(report.analysis.processes)});
  if (std::string measured = footprints_of(report); !measured.empty())
    notices.push_back({Level::kNote, std::move(measured)});
  if (std::string compared = comparison_of(report); !compared.empty())
    notices.push_back({Level::kNote, std::move(compared)});
  if (std::string saving = saving_of(report.analysis.processes); !saving.empty())
    notices.push_back({Level::kNote, std::move(saving)});
  for (const std::string& blind_spot : totals.blind_spots) notices.push_back({Level::kNote, "not seen: " + blind_spot});
  for (const std::string& reason : merge_gaps(totals.gaps))
    notices.push_back({Level::kWarning, "the recording is incomplete: " + reason});
  if (!totals.program_failure.empty()) notices.push_back({Level::kWarning, "the program " + totals.program_failure});
  if (!totals.interruption.empty())
    notices.push_back({Level::kNote, fmt::format("the run was stopped by {}, so only what came before was checked",
                                                 totals.interruption)});
  const bool has_hang = std::ranges::any_of(report.analysis.processes, [](const model::ProcessFacts& process) {
    return !process.stalls.empty() && process.ending != events::ProcessEnded::How::kFinished;
  });
  if (has_hang ||
      std::ranges::count(report.analysis.runs, events::RunEnded::How::kTimedOut, &events::RunEnded::how) != 0) {
    for (const model::ProcessFacts& process : report.analysis.processes)
      notices.push_back({Level::kNote, last_launch_of(process)});
  }
  if (!totals.why_empty.empty())
    notices.push_back({report.allow_empty ? Level::kNote : Level::kWarning, "nothing to check: " + totals.why_empty});
  for (const std::string& expectation : report.unmet_expectations) notices.push_back({Level::kError, expectation});
  return notices;
}

std::string summary_of(const Report& report) {
  const analyzers::Totals& totals = report.totals;
  std::string summary = count_findings(report) + "; checked ";
  if (!totals.step.empty()) summary += fmt::format("{} of {}", count_of(totals.step_calls, "call"), totals.step);
  if (!totals.step.empty() && totals.graphs == 0) return summary;
  summary += fmt::format("{}{} with {}", totals.step.empty() ? "" : ", and ", count_of(totals.graphs, "graph"),
                         count_of(totals.nodes, "node"));
  if (report.analysis.runs.empty()) return summary;  // dumps know nothing of launches or processes
  summary += " and " + count_of(totals.launches, "launch");
  if (report.analysis.processes.size() > 1) summary += " in " + count_of(report.analysis.processes.size(), "process");
  if (totals.graphs_never_launched != 0)
    summary += fmt::format("; {} never launched", count_of(totals.graphs_never_launched, "graph"));
  return summary;
}

}  // namespace graphlint::report
