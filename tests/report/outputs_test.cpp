// Whole outputs, against reviewed snapshots. Run with GRAPHLINT_UPDATE_SNAPSHOTS=1 to write them again.
#include <doctest/doctest.h>

#include <cstdlib>

#include "report/annotations.h"
#include "report/baseline_file.h"
#include "report/json.h"
#include "report/junit.h"
#include "report/sarif.h"
#include "report/text.h"
#include "report/wording.h"
#include "tests/report/fixture.h"

namespace graphlint::test {
namespace {

model::ProcessName rank(const std::string& text) { return model::ProcessName::of(text, 0); }

using analyzers::Finding;
using analyzers::Level;

void check_snapshot(const std::string& name, std::string output) {
  constexpr std::string_view kVersion = "\"" GRAPHLINT_VERSION "\"";
  if (const std::size_t at = output.find(kVersion); at != std::string::npos)
    output.replace(at, kVersion.size(), "\"9.9.9\"");
  const Path path = source_path("tests/report/snapshots") / name;
  if (std::getenv("GRAPHLINT_UPDATE_SNAPSHOTS") != nullptr) trace::write_file(path, output);
  INFO(name);
  CHECK(output == trace::read_file(path));
}

// The rules' own texts are reviewed in docs/rules.md.
std::string without_rule_list(std::string sarif) {
  constexpr std::string_view kBegin = "\"rules\": [", kEnd = "\n          ]";
  const std::size_t begin = sarif.find(kBegin) + kBegin.size();
  return sarif.replace(begin, sarif.find(kEnd, begin) + kEnd.size() - begin, "]");
}

void check_every_format(const std::string& name, const report::Report& report) {
  check_snapshot(name + ".txt", to_text(report, {.verbose = true}));
  check_snapshot(name + ".sarif", without_rule_list(to_sarif(report)));
  check_snapshot(name + ".json", to_json(report));
  check_snapshot(name + ".xml", to_junit(report));
  check_snapshot(name + ".annotations", to_github_annotations(report));
  check_snapshot(name + ".baseline", report::baseline_to_json(baseline_of(report)));
}

TEST_CASE("every format tells of an error, a warning, a stripped program, a dump and an accepted finding") {
  Project project;
  Finding error = project.finding();
  error.call = project.call({{{.function = "cudaFree", .module = "libcudart.so.13"}},
                             Project::line("cache::grow", "src/serve.cu", 3),
                             Project::line("main", "src/main.cu", 70)});
  error.label = "frees 4 KiB allocated at serve.cu:2";
  error.details = {
      {"lookup reads it, captured at main.cu:52", project.call({Project::line("main", "src/main.cu", 52)})},
      {"graph 1 was launched 240 times afterwards"}};
  error.help = "keep the buffer for as long as the graph";
  error.occurrences = 12;
  error.processes = {rank("0"), rank("1"), rank("2"), rank("5")};
  Finding warning = project.finding(Project::line("step", "app/model.py", 2));
  Finding stripped = project.finding(Project::line("Engine::reset", "", 0));
  warning.level = stripped.level = Level::kWarning;
  Finding in_dump{.rule = error.rule, .message = "two kernels may race", .input = project.folder / "graph.dot"};

  report::Report report = project.report_of({error, warning, stripped, in_dump});
  report.totals.graphs_never_launched = 1;
  report.totals.blind_spots = {"a device-side launch"};
  report.accepted = {{project.finding(Project::line("cache::grow", "src/serve.cu", 4)), {}, "never read"}};
  report.no_longer_firing = {{"missing-edge", "src/old.cu", "build", {}, "", "0123456789abcdef"}};
  check_every_format("findings", report);
}

TEST_CASE("every format keeps hostile names as text") {
  const std::string name = "<b>&\"'%0A,:[a](1){0}\\\x1b[2J\n::error::\xe2\x80\xae\xc2\x9b\xff\xc3\xa9]]>";
  Project project;
  project.folder.write(name, "  x(\"\x1b]0;title\a\xff</failure>\");\n");
  Finding finding = project.finding(Project::line(name, name, 1));
  finding.message = finding.label = finding.help = name;
  finding.details = {{name, finding.call}};
  finding.kernels = {project.kernel(name)};
  finding.processes = {rank(name)};
  report::Report report = project.report_of({finding});
  report.totals.blind_spots = {name};
  check_every_format("hostile", report);

  for (const std::string& output :
       {to_text(report, {.verbose = true}), to_sarif(report), to_json(report), to_junit(report),
        to_github_annotations(report), report::baseline_to_json(baseline_of(report))}) {
    for (const char* forbidden : {"\x1b", "\a", "\xe2\x80\xae", "\xc2\x9b", "\xff", "\n::error::"})
      CHECK_FALSE(contains(output, forbidden));
  }
}

TEST_CASE("after a timeout, each process's last launch is shown and the killed ranks share a line") {
  Project project;
  report::Report report = project.report_of({});
  report.analysis.runs = {{.how = events::RunEnded::How::kTimedOut, .status = 30}};
  const model::Call launch = project.call({Project::line("step", "app/model.py", 2)});
  report.analysis.processes = {{.name = rank("0"), .graphs = 1, .launches = 9, .last_launch = {{launch, 1, true}}},
                               {.name = rank("1"), .graphs = 1, .launches = 8, .last_launch = {{launch, 2, false}}},
                               {.name = rank("2")}};
  report.totals = totals_of(report.analysis);
  CHECK(verdict_of(report) == report::Verdict::kIncomplete);
  check_snapshot("timeout.txt", to_text(report, {}));
  check_snapshot("timeout.json", to_json(report));
  check_snapshot("timeout.xml", to_junit(report));
}

TEST_CASE("colour is used only when asked for, and a stack only when verbose") {
  Project project;
  const report::Report report = project.report_of({project.finding()});
  CHECK(to_text(report, {.colour = true}).starts_with("\x1b[1;31merror[stale-address]\x1b[0m"));
  CHECK(to_text(report, {}).starts_with("error[stale-address]: "));
  CHECK_FALSE(contains(to_text(report, {}), "stack"));
}

TEST_CASE("annotations beyond GitHub's limit are counted in the last one") {
  Project project;
  const std::string text = to_github_annotations(project.report_of(std::vector(25, project.finding())));
  CHECK(std::count(text.begin(), text.end(), '\n') == 10);
  CHECK(text.ends_with("::error title=graphlint::16 more errors are in this step's log\n"));
}

TEST_CASE("findings with one fingerprint stay apart in SARIF") {
  Project project;
  const std::string sarif = to_sarif(project.report_of({project.finding(), project.finding()}));
  CHECK(contains(sarif, ":1\""));
  CHECK(contains(sarif, ":2\""));
}

TEST_CASE("many processes are named in few words") {
  std::vector<model::ProcessName> ranks;
  for (int number = 63; number >= 0; --number) ranks.push_back(rank(std::to_string(number)));
  CHECK(report::describe_processes(ranks) == "ranks 0-63");
  CHECK(report::describe_processes({model::ProcessName::of("", 3), model::ProcessName::of("", 1), rank("2")}) ==
        "processes 1, 3 and rank 2");
  CHECK(report::describe_processes({rank("chief"), rank("1x"), rank("01")}) == "rank chief and rank 1x and rank 01");
}

TEST_CASE("no name becomes a command to a CI runner") {
  Project project;
  for (const std::string indent : {"", "  ", "\u00a0\u2003"}) {
    const std::string name = indent + "::error::a ##[error]b ##vso[task.complete]c";
    Finding finding = project.finding(Project::line(name, "src/serve.cu", 3));
    finding.details = {{name}};
    const report::Report report = project.report_of({finding});
    const std::string text = to_text(report, {.verbose = true});
    CHECK(contains(text, "\n       " + indent + R"(\u003a:error::a ##\u005berror]b ##vso\u005btask.complete]c at )"));
    CHECK(contains(to_junit(report), "\n" + indent + "&#58;:error::a ##&#91;error]b"));
    for (const std::string& output : {text, to_json(report), to_sarif(report), to_github_annotations(report)})
      CHECK_FALSE((contains(output, "##[") || contains(output, "##vso[")));
  }
}

TEST_CASE("a suggested suppression matches only its own name") {
  Project project;
  Finding finding = project.finding(Project::line("Vector::operator*", R"(gen/[a]?\".cu)", 1));
  finding.level = Level::kWarning;
  const std::string text = to_text(project.report_of({finding}), {});
  CHECK(contains(text, R"(function = "Vector::operator\\*")"));
  CHECK(contains(text, R"(path = "gen/\\[a]\\?\\\\\".cu")"));
}

}  // namespace
}  // namespace graphlint::test
