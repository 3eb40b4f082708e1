#include "report/junit.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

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

TestCase test_of(const Finding& finding, Result result, const std::string& message, const Report& report) {
  const Place place = place_of(finding, report.sources);
  return {.group = finding.rule->id,
          .name = fmt::format("{}: {}", to_string(place), finding.message),
          .place = place,
          .result = result,
          .message = message,
          .lines = full_text_of(finding, report)};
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
    tests.push_back(test_of(finding, result, fmt::format("{}: {}", name_of(finding.level), finding.message), report));
  }
  for (const AcceptedFinding& accepted : report.accepted)
    tests.push_back(test_of(accepted.finding, Result::kSkipped, accepted.reason, report));

  const auto count = [&tests](Result result) { return std::ranges::count(tests, result, &TestCase::result); };
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"graphlint\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
      tests.size(), count(Result::kFailure), count(Result::kError), count(Result::kSkipped));
  for (const TestCase& test : tests) xml += xml_of(test);
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace graphlint::report
