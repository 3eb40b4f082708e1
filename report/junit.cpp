#include "report/junit.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "report/escape.h"
#include "report/place.h"
#include "report/wording.h"

namespace graphlint::report {
namespace {

using analyzers::Finding;

struct TestCase {
  enum class Result : std::uint8_t { kPassed, kFailure, kError, kSkipped };
  std::string_view group;
  std::string name;
  Place place{};
  Result result{};
  std::string message{};
  std::vector<std::string> lines{};
};
using Result = TestCase::Result;

TestCase test_of_recording(const Report& report) {
  TestCase test{.group = "run", .name = "graphs were recorded and checked", .message = summary_of(report)};
  for (const Notice& notice : notices_of(report)) test.lines.push_back(notice.text);
  test.lines.push_back(test.message);
  if (report.is_incomplete() || (!report.totals.why_empty.empty() && !report.allow_empty)) test.result = Result::kError;
  if (!report.unmet_expectations.empty() && report.fails_at(analyzers::Level::kError)) test.result = Result::kFailure;
  return test;
}

// A dashboard follows a test by its name, which therefore has nothing that differs from run to run, such as a graph's
// number or the line at which the garbage collector ran.
void add_tests_of(const Finding& finding, Result result, const std::string& message, const Report& report,
                  std::vector<TestCase>& tests) {
  const Place place = place_of(finding, report.sources);
  const model::Frame* buffer = finding.line_can_move ? finding.buffer.location() : nullptr;
  const std::string line =
      buffer != nullptr ? "the buffer from " + to_string(place_of(*buffer, report.sources)) : to_string(place);
  const TestCase test{finding.rule->id, line, place, result, message, full_text_of(finding, report)};
  if (finding.tests.empty()) tests.push_back(test);
  for (const std::string& id : finding.tests) tests.emplace_back(test).name = id + ": " + line;
}

// As when one fault at a line is accepted and another is not.
void number_equal_names(std::vector<TestCase>& tests) {
  std::map<std::pair<std::string_view, std::string>, int> uses;
  for (TestCase& test : tests) {
    if (const int use = ++uses[{test.group, test.name}]; use > 1) test.name += fmt::format(" ({})", use);
  }
}

std::string xml_of(const TestCase& test) {
  constexpr std::array<std::string_view, 4> kElements{"system-out", "failure", "error", "skipped"};
  std::string xml =
      fmt::format(R"(    <testcase classname="graphlint.{}" name="{}")", test.group, markup_safe(test.name));
  if (!test.place.file.empty()) xml += fmt::format(R"( file="{}")", markup_safe(test.place.file));
  if (test.place.line != 0) xml += fmt::format(R"( line="{}")", test.place.line);
  std::vector<std::string> lines = test.lines;
  for (std::string& line : lines) line = markup_safe(line);
  return xml + fmt::format(">\n      <{0}{1}>{2}</{0}>\n    </testcase>\n",
                           kElements.at(static_cast<std::size_t>(test.result)),
                           test.result == Result::kPassed ? "" : " message=\"" + markup_safe(test.message) + '"',
                           join(lines, "\n"));
}

}  // namespace

std::string to_junit(const Report& report) {
  std::vector<TestCase> tests{test_of_recording(report)};
  for (const Finding& finding : report.analysis.findings) {
    const Result result = report.fails_at(finding.level) ? Result::kFailure : Result::kPassed;
    add_tests_of(finding, result, fmt::format("{}: {}", name_of(finding.level), finding.message), report, tests);
  }
  for (const AcceptedFinding& accepted : report.accepted)
    add_tests_of(accepted.finding, Result::kSkipped, accepted.reason, report, tests);
  number_equal_names(tests);

  const auto count = [&tests](Result result) { return std::ranges::count(tests, result, &TestCase::result); };
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"graphlint\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
      tests.size(), count(Result::kFailure), count(Result::kError), count(Result::kSkipped));
  for (const TestCase& test : tests) xml += xml_of(test);
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace graphlint::report
