#include "report/policy.h"

#include <doctest/doctest.h>

#include "tests/report/fixture.h"

namespace graphlint::test {
namespace {

using analyzers::Level;
using report::Verdict;

bool suppresses(const report::Suppression& suppression, const std::string& function = "cache::grow") {
  Project project;
  report::Report report = project.report_of({project.finding(Project::line(function, "src/serve.cu", 3))});
  apply_policy({.suppressions = {suppression}}, report);
  return report.analysis.findings.empty() && report.accepted.size() == 1;
}

bool is_ignored(const std::string& code) {
  Project project;
  project.folder.write("line.cu", code);
  report::Report report = project.report_of({project.finding(Project::line("f", "line.cu", 1))});
  apply_policy({}, report);
  return report.analysis.findings.empty();
}

TEST_CASE("a suppression matches by path, function or kernel") {
  for (const char* path : {"src/serve.cu", "src", "src/", "*.cu"}) CHECK(suppresses({"stale-address", path}));
  for (const char* function : {"cache::grow", "grow", "cache::*"}) CHECK(suppresses({"stale-address", "", function}));
  for (const char* kernel : {"lookup", "look*", "ops::lookup", "ops::lookup(int const*, int*)"})
    CHECK(suppresses({"stale-address", "", "", kernel}));
  CHECK(suppresses({"stale-address", "", "name[abi:cxx11]"}, "name[abi:cxx11]"));
  CHECK(suppresses({"stale-address", "", "Vector::operator\\*"}, "Vector::operator*"));
  CHECK_FALSE(suppresses({"stale-address", "", "Vector::operator\\*"}, "Vector::operator+"));
}

TEST_CASE("a suppression needs its rule and all of its patterns to match") {
  CHECK_FALSE(suppresses({"missing-edge", "src"}));
  CHECK_FALSE(suppresses({"stale-address", "sr"}));
  CHECK_FALSE(suppresses({"stale-address", "src", "shrink"}));
  CHECK_FALSE(suppresses({"stale-address", "src", "grow", "look"}));
}

TEST_CASE("an ignore comment on the finding's line suppresses the rules that it names") {
  CHECK(is_ignored("cudaFree(p);  // graphlint: ignore[stale-address] never read"));
  CHECK(is_ignored("cudaFree(p); /* graphlint:ignore[missing-edge, stale-address] */\r\n"));
  CHECK(is_ignored("del table  # noqa  # graphlint: ignore[replay-race] graphlint: ignore[stale-address]"));
  CHECK_FALSE(is_ignored("cudaFree(p);  // graphlint: ignore[stale-host-address]"));
  CHECK_FALSE(is_ignored("cudaFree(p);  // graphlint: ignore[stale-address"));
  CHECK_FALSE(is_ignored("log(\"graphlint: ignore[stale-address]\");"));
  CHECK_FALSE(is_ignored("cudaFree(p);\n// graphlint: ignore[stale-address]"));
}

TEST_CASE("a rule's level decides the verdict") {
  Project project;
  report::Report report = project.report_of({project.finding()});
  apply_policy({.levels = {{"stale-address", Level::kNote}}}, report);
  CHECK(verdict_of(report) == Verdict::kPassed);
  report.fail_on = Level::kNote;
  CHECK(verdict_of(report) == Verdict::kFindings);
  apply_policy({.levels = {{"stale-address", std::nullopt}}}, report);
  CHECK(verdict_of(report) == Verdict::kPassed);
  CHECK(report.accepted.size() == 1);
}

TEST_CASE("expectations are lower bounds") {
  const Project project;
  report::Report report = project.report_of({});
  apply_policy({.min_graphs = 2, .min_launches = 240}, report);
  CHECK(verdict_of(report) == Verdict::kPassed);
  apply_policy({.min_graphs = 3, .min_launches = 241}, report);
  CHECK(report.unmet_expectations.size() == 2);
  CHECK(verdict_of(report) == Verdict::kFindings);
}

TEST_CASE("findings outrank a failed program, which outranks having nothing to check") {
  Project project;
  report::Report report = project.report_of({project.finding()});
  report.totals.program_failure = "exited with status 1";
  report.totals.why_empty = "no graphs";
  CHECK(verdict_of(report) == Verdict::kFindings);
  report.fail_on = std::nullopt;
  CHECK(verdict_of(report) == Verdict::kIncomplete);
  report.totals.program_failure.clear();
  CHECK(verdict_of(report) == Verdict::kNothingToCheck);
  report.allow_empty = true;
  CHECK(verdict_of(report) == Verdict::kPassed);
  apply_policy({.min_graphs = 3}, report);
  report.fail_on = Level::kError;
  CHECK(verdict_of(report) == Verdict::kFindings);
}

TEST_CASE("a suppression can name a caller, such as a test") {
  Project project;
  const auto accepts = [&project](const char* caller) {
    analyzers::Finding finding = project.finding();
    finding.call =
        project.call({Project::line("grow", "src/serve.cu", 3), Project::line("TestCache.test_grow", "t.py", 8)});
    report::Report report = project.report_of({finding});
    apply_policy({.suppressions = {{.rule = "stale-address", .caller = caller}}}, report);
    return report.analysis.findings.empty();
  };
  for (const char* caller : {"test_grow", "TestCache.*", "t.py::TestCache::test_grow"}) CHECK(accepts(caller));
  for (const char* caller : {"test_shrink", "u.py::TestCache::test_grow"}) CHECK_FALSE(accepts(caller));
}

TEST_CASE("what matches nothing gets a hint, unless the run may not have reached it") {
  Project project;
  project.folder.write("line.cu",
                       "// graphlint: ignore[stale-address]\n"
                       "cudaFree(p);  // graphlint: ignore[stale-adress]\n");
  report::Report report = project.report_of({project.finding(Project::line("f", "line.cu", 2))});
  report.analysis.source_files = {"line.cu"};
  report::Report interrupted = report;
  interrupted.totals.interruption = "signal 2";
  const report::Policy policy{
      .suppressions = {{.rule = "stale-address", .function = "g", .origin = "graphlint.toml:4"}}};
  apply_policy(policy, report);
  CHECK(report.hints ==
        std::vector<std::string>{
            "the comment that ignores stale-address at line.cu:1 matches nothing; that rule reports line.cu:2, in f",
            "the ignore comment at line.cu:2 has an unknown rule 'stale-adress'; did you mean 'stale-address'?",
            "the suppression of stale-address at graphlint.toml:4 matches nothing; that rule reports line.cu:2, in f"});
  apply_policy(policy, interrupted);
  CHECK(interrupted.hints.size() == 1);
}

TEST_CASE("a cause hides its effect only if it fails the gate in its place") {
  Project project;
  analyzers::Finding cause = project.finding(), effect = project.finding(Project::line("step", "app/model.py", 2));
  cause.level = Level::kWarning;
  cause.key = analyzers::FindingKey{1};
  effect.explanations = {{cause.key}};
  for (const auto& [fail_on, shown] : {std::pair{Level::kWarning, 1U}, {Level::kError, 2U}}) {
    report::Report report = project.report_of({cause, effect});
    report.fail_on = fail_on;
    prepare_for_display(report);
    CHECK(report.analysis.findings.size() == shown);
    CHECK(verdict_of(report) == Verdict::kFindings);
  }
}

}  // namespace
}  // namespace graphlint::test
