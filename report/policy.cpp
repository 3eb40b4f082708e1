#include "report/policy.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "report/ignore_comments.h"
#include "report/place.h"
#include "report/spelling.h"
#include "report/wording.h"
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

// A function, a method without its class, or either behind its file as a test runner names it.
bool matches_caller(const std::string& pattern, const Place& place) {
  std::string test_name = place.function;
  for (std::size_t dot = 0; (dot = test_name.find('.', dot)) != std::string::npos;) test_name.replace(dot, 1, "::");
  return matches_function(pattern, place.function) || matches_function(pattern, test_name) ||
         (pattern.find("::") != std::string::npos && matches(pattern, place.file + "::" + test_name));
}

class Suppressor {
 public:
  Suppressor(const Policy& policy, const Sources& sources) : policy_(policy), sources_(sources) {}

  // Everything that would accept it counts as used.
  std::optional<std::string> reason_to_accept(const Finding& finding) {
    std::optional<std::string> reason;
    if (const auto level = policy_.levels.find(finding.rule->id); level != policy_.levels.end() && !level->second)
      reason = "the rule is turned off";
    if (finding.is_allowed_by_test) reason = reason.value_or("the test's marker allows it");
    for (const Place& place : places_of(finding)) {
      if (place.code && std::ranges::count(ignored_rules_in(*place.code), finding.rule->id) != 0) {
        used_comments_.emplace(place.file, place.line, finding.rule->id);
        reason = reason.value_or("the line has an ignore comment");
      }
      for (const Suppression& suppression : policy_.suppressions) {
        if (!applies(suppression, finding, place)) continue;
        used_suppressions_.insert(&suppression);
        reason = reason.value_or(suppression.reason);
      }
    }
    return reason;
  }

  void hint_at_unused(Report& report) const {
    std::set<std::string> seen;
    for (const std::string& file : report.analysis.source_files) {
      if (!seen.insert(sources_.path_of(file)).second) continue;
      for (std::uint32_t number = 1; const auto line = sources_.line(file, number); ++number) {
        for (const std::string& rule : ignored_rules_in(*line))
          hint_at_comment(sources_.path_of(file), number, rule, report);
      }
    }
    for (const Suppression& suppression : policy_.suppressions) {
      if (!report.covers_whole_run() || used_suppressions_.contains(&suppression)) continue;
      report.hints.push_back(fmt::format("the suppression of {}{} matches nothing{}", suppression.rule,
                                         suppression.origin.empty() ? "" : " at " + suppression.origin,
                                         nearest_finding(suppression.rule, "", 0, report)));
    }
  }

 private:
  // What was written for a line that the finding has since left goes on working.
  [[nodiscard]] std::vector<Place> places_of(const Finding& finding) const {
    std::vector<Place> places{place_of(finding, sources_)};
    const model::Frame* former = finding.formerly.call.value_or(finding.call).fingerprinted_location();
    if (former != nullptr && former != finding.call.location()) places.push_back(place_of(*former, sources_));
    return places;
  }

  [[nodiscard]] bool applies(const Suppression& suppression, const Finding& finding, const Place& place) const {
    const auto is_named = [&suppression](const model::Kernel* kernel) {
      return kernel != nullptr && (matches(suppression.kernel, kernel->short_name) ||
                                   matches_function(suppression.kernel, kernel->full_name));
    };
    const auto is_caller = [&](const model::Frame* frame) {
      return frame->is_users() && matches_caller(suppression.caller, place_of(*frame, sources_));
    };
    const auto is_test = [&suppression](const std::string& test) { return matches(suppression.caller, test); };
    return suppression.rule == finding.rule->id &&
           (suppression.path.empty() || matches_path(suppression.path, place.file)) &&
           (suppression.function.empty() || matches_function(suppression.function, place.function)) &&
           (suppression.kernel.empty() || std::ranges::any_of(finding.kernels, is_named)) &&
           (suppression.caller.empty() || std::ranges::any_of(frames_of(finding.call), is_caller) ||
            std::ranges::any_of(finding.tests, is_test));
  }

  void hint_at_comment(const std::string& file, std::uint32_t line, const std::string& rule, Report& report) const {
    constexpr std::size_t kMostHints = 50, kLongestName = 64;
    if (report.hints.size() >= kMostHints) return;
    if (analyzers::find_rule(rule) == nullptr) {
      report.hints.push_back(
          fmt::format("the ignore comment at {}:{} has an {}", file, line, unknown_rule(rule.substr(0, kLongestName))));
    } else if (report.covers_whole_run() && !used_comments_.contains({file, line, rule})) {
      report.hints.push_back(fmt::format("the comment that ignores {} at {}:{} matches nothing{}", rule, file, line,
                                         nearest_finding(rule, file, line, report)));
    }
  }

  [[nodiscard]] std::string nearest_finding(std::string_view rule, const std::string& file, std::uint32_t line,
                                            const Report& report) const {
    std::optional<Place> nearest;
    const auto distance = [&](const Place& place) {
      return std::pair(place.file != file, std::max(place.line, line) - std::min(place.line, line));
    };
    for (const Finding& finding : report.analysis.findings) {
      if (finding.rule->id != rule) continue;
      if (Place place = place_of(finding, sources_); !nearest || distance(place) < distance(*nearest)) nearest = place;
    }
    if (!nearest) return "";
    return fmt::format("; that rule reports {}{}", to_string(*nearest),
                       nearest->line != 0 && !nearest->function.empty() ? ", in " + nearest->function : "");
  }

  const Policy& policy_;
  const Sources& sources_;
  std::set<std::tuple<std::string, std::uint32_t, std::string>> used_comments_;
  std::set<const Suppression*> used_suppressions_;
};

void expect_at_least(std::uint64_t least, std::uint64_t seen, std::string_view noun, std::string_view aside,
                     Report& report) {
  if (seen >= least) return;
  if (report.is_partial) {
    return report.hints.push_back(fmt::format("the configuration expects at least {}, but only of a whole run",
                                              analyzers::count_of(least, noun)));
  }
  report.unmet_expectations.push_back(
      fmt::format("the configuration expects at least {}, but the run had {}{}: did it fall back to eager mode?",
                  analyzers::count_of(least, noun), seen, aside));
}

}  // namespace

void apply_policy(const Policy& policy, Report& report) {
  Suppressor suppressor(policy, report.sources);
  for (Finding& finding : std::exchange(report.analysis.findings, {})) {
    if (const auto level = policy.levels.find(finding.rule->id); level != policy.levels.end() && level->second) {
      finding.level = *level->second;
      finding.formerly.level.reset();
    }
    if (std::optional<std::string> reason = suppressor.reason_to_accept(finding)) {
      report.accepted.push_back({std::move(finding), AcceptedFinding::By::kSuppression, std::move(*reason)});
    } else {
      report.analysis.findings.push_back(std::move(finding));
    }
  }
  suppressor.hint_at_unused(report);

  const analyzers::Totals& totals = report.totals;
  const std::uint64_t others = totals.graphs - std::min(totals.graphs, totals.working_graphs);
  expect_at_least(policy.min_graphs, totals.working_graphs, "graph",
                  others != 0 ? fmt::format(", besides {} empty, failed or cut short", others) : "", report);
  const bool has_only_dumps = report.analysis.runs.empty() && totals.graphs != 0;
  if (!has_only_dumps) expect_at_least(policy.min_launches, totals.launches, "graph launch", "", report);
}

}  // namespace graphlint::report
