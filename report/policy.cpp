#include "report/policy.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "analyzers/describe.h"
#include "report/place.h"
#include "trace/names.h"

namespace graphlint::report {
namespace {

using analyzers::Finding;

// A pasted C++ name may be full of brackets, so it matches itself whatever it would mean as a pattern.
bool matches(const std::string& pattern, const std::string& name) {
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool matches_path(const std::string& pattern, const std::string& file) {
  return matches(pattern, file) || matches(pattern + (pattern.ends_with('/') ? "*" : "/*"), file);
}

bool matches_function(const std::string& pattern, const std::string& function) {
  return matches(pattern, function) || matches(pattern, trace::qualified_name(function)) ||
         matches(pattern, std::string(trace::unqualified(function)));
}

bool applies(const Suppression& suppression, const Finding& finding, const Place& place) {
  const auto is_named = [&suppression](const model::Kernel* kernel) {
    return kernel != nullptr &&
           (matches(suppression.kernel, kernel->short_name) || matches_function(suppression.kernel, kernel->full_name));
  };
  return suppression.rule == finding.rule->id &&
         (suppression.path.empty() || matches_path(suppression.path, place.file)) &&
         (suppression.function.empty() || matches_function(suppression.function, place.function)) &&
         (suppression.kernel.empty() || std::ranges::any_of(finding.kernels, is_named));
}

// Whether the line has a comment such as `// graphlint: ignore[missing-edge, replay-race]` that names the rule.
bool has_ignore_comment(std::string code, std::string_view rule) {
  constexpr std::string_view kMarker = "graphlint:ignore[";
  std::erase_if(code, [](char letter) { return letter == ' ' || letter == '\t'; });
  const std::size_t comment = std::min({code.find("//"), code.find("/*"), code.find('#')});
  for (std::size_t at = code.find(kMarker, comment); at != std::string::npos; at = code.find(kMarker, at)) {
    at += kMarker.size();
    const std::size_t end = code.find(']', at);
    if (end == std::string::npos) break;
    std::istringstream rules(code.substr(at, end - at));
    for (std::string named; std::getline(rules, named, ',');) {
      if (named == rule) return true;
    }
    at = end;
  }
  return false;
}

std::optional<std::string> reason_to_suppress(const Finding& finding, const Policy& policy, const Sources& sources) {
  if (const auto level = policy.levels.find(finding.rule->id); level != policy.levels.end() && !level->second)
    return "the rule is turned off";
  const Place place = place_of(finding, sources);
  if (place.code && has_ignore_comment(*place.code, finding.rule->id)) return "the line has an ignore comment";
  for (const Suppression& suppression : policy.suppressions) {
    if (applies(suppression, finding, place)) return suppression.reason;
  }
  return std::nullopt;
}

void expect_at_least(std::uint64_t least, std::uint64_t seen, std::string_view noun, Report& report) {
  if (seen >= least) return;
  report.unmet_expectations.push_back(
      fmt::format("the configuration expects at least {}, but the run had {}: did it fall back to eager mode?",
                  analyzers::count_of(least, noun), seen));
}

}  // namespace

void apply_policy(const Policy& policy, Report& report) {
  for (Finding& finding : std::exchange(report.analysis.findings, {})) {
    if (const auto level = policy.levels.find(finding.rule->id); level != policy.levels.end())
      finding.level = level->second.value_or(finding.level);
    if (std::optional<std::string> reason = reason_to_suppress(finding, policy, report.sources)) {
      report.accepted.push_back({std::move(finding), AcceptedFinding::By::kSuppression, std::move(*reason)});
    } else {
      report.analysis.findings.push_back(std::move(finding));
    }
  }
  expect_at_least(policy.min_graphs, report.totals.graphs, "graph", report);
  const bool has_only_dumps = report.analysis.runs.empty() && report.totals.graphs != 0;
  if (!has_only_dumps) expect_at_least(policy.min_launches, report.totals.launches, "graph launch", report);
}

}  // namespace graphlint::report
