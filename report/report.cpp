#include "report/report.h"

#include <algorithm>
#include <map>
#include <utility>

#include "analyzers/causes.h"
#include "analyzers/display.h"

namespace graphlint::report {

void prepare_for_display(Report& report) {
  std::vector<analyzers::Finding>& open = report.analysis.findings;
  analyzers::hide_explained(open, report.fail_on.value_or(analyzers::Level::kWarning));
  open = analyzers::merge_by_line(std::move(open));
  const auto is_fallback = [](const analyzers::Finding& finding) { return finding.rule->id == "eager-fallback"; };
  if (std::ranges::all_of(open, is_fallback) && report.totals.has_only_useless_graphs())
    report.hints.emplace_back(
        "every graph was empty or cut short, and none was launched: did the program fall back to eager mode?");

  std::map<std::pair<AcceptedFinding::By, std::string>, std::vector<analyzers::Finding>> by_reason;
  for (AcceptedFinding& accepted : std::exchange(report.accepted, {}))
    by_reason[{accepted.by, accepted.reason}].push_back(std::move(accepted.finding));
  for (auto& [why, findings] : by_reason) {
    for (analyzers::Finding& finding : analyzers::merge_by_line(std::move(findings)))
      report.accepted.push_back({std::move(finding), why.first, why.second});
  }
}

Verdict verdict_of(const Report& report) {
  const auto fails = [&report](const analyzers::Finding& finding) { return report.fails_at(finding.level); };
  if (std::ranges::any_of(report.analysis.findings, fails)) return Verdict::kFindings;
  if (!report.unmet_expectations.empty() && report.fails_at(analyzers::Level::kError)) return Verdict::kFindings;
  if (report.is_incomplete()) return Verdict::kIncomplete;
  return report.totals.why_empty.empty() || report.allow_empty ? Verdict::kPassed : Verdict::kNothingToCheck;
}

std::optional<analyzers::Level> level_named(std::string_view name) {
  using analyzers::Level;
  for (const Level level : {Level::kNote, Level::kWarning, Level::kError}) {
    if (name_of(level) == name) return level;
  }
  return std::nullopt;
}

}  // namespace graphlint::report
