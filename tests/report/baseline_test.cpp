#include "report/baseline.h"

#include <doctest/doctest.h>

#include "report/fingerprint.h"
#include "tests/report/fixture.h"

namespace graphlint::test {
namespace {

using analyzers::Finding;
using analyzers::Level;

report::Report gated(const Project& project, std::vector<Finding> known, std::vector<Finding> found) {
  report::Report report = project.report_of(std::move(found));
  apply_baseline(baseline_of(project.report_of(std::move(known))), report);
  return report;
}

TEST_CASE("a fingerprint follows the allocation, not the free that the garbage collector moved") {
  Project project;
  const auto freed_in = [&project](const char* function, const char* file, std::uint32_t allocation_line) {
    Finding finding = project.finding(Project::line(function, file, 9));
    finding.anchor = project.call({Project::line("load", "app/model.py", allocation_line)});
    return identity_of(finding, project.sources).fingerprint();
  };
  CHECK(freed_in("step", "app/model.py", 5) == freed_in("log", "app/metrics.py", 50));
}

TEST_CASE("a fingerprint tells functions, files and kernels apart, but not virtual environments") {
  Project project;
  const auto fingerprint = [&project](const char* function, const char* file, const char* kernel) {
    Finding finding = project.finding(Project::line(function, file, 1));
    finding.kernels = {project.kernel(kernel)};
    return identity_of(finding, project.sources).fingerprint();
  };
  CHECK(fingerprint("f", "a.cu", "k") != fingerprint("g", "a.cu", "k"));
  CHECK(fingerprint("f", "a.cu", "k") != fingerprint("f", "src/a.cu", "k"));
  CHECK(fingerprint("f", "a.cu", "k") != fingerprint("f", "a.cu", "other"));
  CHECK(fingerprint("f", "/opt/lib/python3.11/site-packages/server/run.py", "k") ==
        fingerprint("f", ".venv/lib/python3.12/site-packages/server/run.py", "k"));
}

TEST_CASE("a second bug with a known fingerprint fails, and it is the new line that is reported") {
  Project project;
  const Finding added = project.finding(Project::line("cache::grow", "src/serve.cu", 4));
  const report::Report report = gated(project, {project.finding()}, {added, project.finding()});
  REQUIRE(report.analysis.findings.size() == 1);
  CHECK(report.analysis.findings.front().call.location()->line == 4);
  CHECK(report.accepted.size() == 1);
  CHECK(verdict_of(report) == report::Verdict::kFindings);
}

TEST_CASE("a known bug stays accepted when its line is reworded") {
  Project project;
  const Finding reworded = project.finding(Project::line("cache::grow", "src/serve.cu", 4));
  CHECK(verdict_of(gated(project, {project.finding()}, {reworded})) == report::Verdict::kPassed);
}

TEST_CASE("a known note does not excuse an error, nor is it said to have gone") {
  Project project;
  Finding note = project.finding();
  note.level = Level::kNote;
  const report::Report report = gated(project, {note}, {project.finding()});
  CHECK(verdict_of(report) == report::Verdict::kFindings);
  CHECK(report.no_longer_firing.empty());
  CHECK(gated(project, {project.finding()}, {note}).accepted.size() == 1);
}

TEST_CASE("an entry whose bug was fixed is mentioned, and passes") {
  Project project;
  const report::Report report = gated(project, {project.finding()}, {});
  REQUIRE(report.no_longer_firing.size() == 1);
  CHECK(report.no_longer_firing.front().function == "cache::grow");
  CHECK(verdict_of(report) == report::Verdict::kPassed);
}

TEST_CASE("of many entries with one fingerprint, each finding takes the one with the least to spare") {
  Project project;
  Finding note = project.finding();
  note.level = Level::kNote;
  std::vector<Finding> known(1000, project.finding()), found(1000, note);
  known.resize(2001, note);
  found.resize(2000, project.finding());
  const report::Report report = gated(project, known, found);
  CHECK(report.accepted.size() == 2000);
  REQUIRE(report.no_longer_firing.size() == 1);
  CHECK(report.no_longer_firing.front().level == Level::kNote);
}

}  // namespace
}  // namespace graphlint::test
