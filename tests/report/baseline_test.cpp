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
    return fingerprint_of(finding, project.sources).digest();
  };
  CHECK(freed_in("step", "app/model.py", 5) == freed_in("log", "app/metrics.py", 50));
}

TEST_CASE("a fingerprint tells functions, files and kernels apart, but not virtual environments") {
  Project project;
  const auto fingerprint = [&project](const char* function, const char* file, const char* kernel) {
    Finding finding = project.finding(Project::line(function, file, 1));
    finding.kernels = {project.kernel(kernel)};
    return fingerprint_of(finding, project.sources).digest();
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
  const auto add = [&project](std::vector<Finding>& findings, std::size_t count, Level level) {
    for (; count != 0; --count) {
      const auto line = static_cast<std::uint32_t>(100 + findings.size());
      findings.push_back(project.finding(Project::line("cache::grow", "src/serve.cu", line)));
      findings.back().level = level;
    }
  };
  std::vector<Finding> known, found;
  add(known, 1000, Level::kError);
  add(known, 1001, Level::kNote);
  add(found, 1000, Level::kNote);
  add(found, 1000, Level::kError);
  const report::Report report = gated(project, known, found);
  CHECK(report.accepted.size() == 2000);
  REQUIRE(report.no_longer_firing.size() == 1);
  CHECK(report.no_longer_firing.front().level == Level::kNote);
}

TEST_CASE("an identity tells apart the line's function, the buffer's makers, the operation and the graph's site") {
  Project project;
  const auto made = [&](const char* line, const char* maker, const char* kernel, const char* site) {
    Finding finding = project.finding(Project::line(line, "app/model.py", 9));
    finding.buffer = project.call({Project::line("table", "app/model.py", 3), Project::line(maker, "app/model.py", 5)});
    finding.kernels = {project.kernel(kernel)};
    finding.graph_site = project.call({Project::line(site, "app/model.py", 7)});
    return finding;
  };
  const Finding known = made("grow", "Rotary", "scale", "capture");
  CHECK(verdict_of(gated(project, {known}, {known})) == report::Verdict::kPassed);
  for (const Finding& other : {made("reset", "Rotary", "scale", "capture"), made("grow", "Alibi", "scale", "capture"),
                               made("grow", "Rotary", "shift", "capture"), made("grow", "Rotary", "scale", "warm_up")})
    CHECK(verdict_of(gated(project, {known}, {other})) == report::Verdict::kFindings);

  Finding collected = known, elsewhere = made("log", "Rotary", "scale", "capture");
  collected.line_can_move = elsewhere.line_can_move = true;
  CHECK(verdict_of(gated(project, {collected}, {elsewhere})) == report::Verdict::kPassed);
}

TEST_CASE("a fault whose two lines are both other ones is another fault, unless the sources are missing") {
  Project project;
  const auto made = [&](std::uint32_t freed, std::uint32_t allocated) {
    Finding finding = project.finding(Project::line("grow", "src/serve.cu", freed));
    finding.buffer = project.call({Project::line("grow", "src/serve.cu", allocated)});
    return finding;
  };
  CHECK(verdict_of(gated(project, {made(3, 2)}, {made(4, 1)})) == report::Verdict::kFindings);
  CHECK(verdict_of(gated(project, {made(3, 2)}, {made(3, 1)})) == report::Verdict::kPassed);
  CHECK(verdict_of(gated(project, {made(3, 2)}, {made(40, 10)})) == report::Verdict::kPassed);
}

TEST_CASE("an entry of version 1 accepts its line, also where the level has since been raised") {
  Project project;
  Finding note = project.finding(), raised = project.finding(), other = project.finding();
  note.level = Level::kNote;
  other.kernels = {project.kernel("other")};
  report::Baseline old = baseline_of(project.report_of({note}));
  old.front().identity.clear();
  const auto open_among = [&](std::vector<Finding> found) {
    report::Report report = project.report_of(std::move(found));
    apply_baseline(old, report);
    return report.analysis.findings.size();
  };
  CHECK(open_among({raised}) == 1);
  raised.formerly.level = other.formerly.level = Level::kNote;
  CHECK(open_among({other, raised}) == 0);
  CHECK(open_among({other}) == 1);
}

}  // namespace
}  // namespace graphlint::test
