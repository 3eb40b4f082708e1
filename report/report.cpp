#include "report/report.h"

#include <algorithm>

namespace graphlint::report {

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
