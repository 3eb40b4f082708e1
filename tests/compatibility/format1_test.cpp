// format1/ has the traces of commit 208f209, the baseline that it wrote of them, a configuration, and the findings
// that it gave with and without that. None of it is ever made again: corrected.txt lists what has changed since.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "tests/support/files.h"

namespace graphlint::test {
namespace {

const Path kFolder = source_path("tests/compatibility/format1");

// By the trace's name, which begins each line.
std::map<std::string, std::string> lines_of(const Path& file) {
  std::map<std::string, std::string> lines;
  std::istringstream text(trace::read_file(kFolder / file));
  for (std::string line; std::getline(text, line);) {
    if (!line.starts_with('#')) lines[line.substr(0, line.find(' '))] = line;
  }
  return lines;
}

nlohmann::json check(const std::string& trace, const std::string& options) {
  static const Scratch no_sources;
  return nlohmann::json::parse(
      no_sources.shell(fmt::format("graphlint check {} --json - {}", quoted(kFolder / "traces" / trace), options)).out);
}

std::string line_for(const std::string& trace, const std::string& options) {
  const nlohmann::json report = check(trace, options);
  std::multiset<std::string> findings;
  for (const nlohmann::json& finding : report["findings"]) {
    const nlohmann::json& place = finding["location"];
    findings.insert(
        fmt::format(" | {} {} {}:{} {}", finding["level"].get<std::string>(), finding["rule"].get<std::string>(),
                    Path(place[place["file"].is_null() ? "module" : "file"].get<std::string>()).filename().string(),
                    place["line"].is_null() ? 0 : place["line"].get<int>(), finding["fingerprint"].get<std::string>()));
  }
  std::string line = trace + " " + report["verdict"].get<std::string>();
  for (const std::string& finding : findings) line += finding;
  return line;
}

void compare_with(const Path& released, const Path& corrections, const std::string& options) {
  auto expected = lines_of(corrections);
  expected.merge(lines_of(released));
  REQUIRE(expected.size() == 296);
  for (const auto& [trace, line] : expected) CHECK(line_for(trace, options) == line);
}

TEST_CASE("released traces give the same findings, with the same fingerprints") {
  compare_with("findings.txt", "corrected.txt", "");
}

TEST_CASE("a released configuration means the same") {
  compare_with("configured_findings.txt", "configured_corrected.txt",
               "--source-root . --config " + quoted(kFolder / "graphlint.toml"));
}

// The released version hid these behind another finding of their graph, also once that was accepted.
TEST_CASE("a released baseline accepts what it accepted, which no longer explains a crash away") {
  const auto uncovered = lines_of("uncovered.txt");
  for (const auto& [trace, ignored] : lines_of("findings.txt")) {
    std::string open = trace;
    const nlohmann::json report = check(trace, "--baseline " + quoted(kFolder / "baseline.json"));
    for (const nlohmann::json& finding : report["findings"]) open += " " + finding["rule"].get<std::string>();
    CHECK(open == (uncovered.contains(trace) ? uncovered.at(trace) : trace));
    CHECK(contains(report["summary"]["hints"].dump(), "used to hide") ==
          (open != trace && !open.ends_with("eager-fallback")));
  }
}

}  // namespace
}  // namespace graphlint::test
