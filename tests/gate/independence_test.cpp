// Random programs with several unrelated faults in shared graphs. No way of accepting one may accept another.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <set>

#include "analyzers/causes.h"
#include "analyzers/rule.h"
#include "report/baseline.h"
#include "report/policy.h"
#include "tests/support/files.h"
#include "tests/support/scenario.h"

namespace graphlint::test {
namespace {

using analyzers::Finding;
using analyzers::Level;

// Its rule, its line, and the line that allocated its buffer.
using Fault = std::tuple<std::string_view, std::uint32_t, std::uint32_t>;
using Faults = std::set<Fault>;

constexpr std::uint32_t kLines = 400, kSharedFree = 1;

Fault fault_of(const Finding& finding) {
  const model::Frame* buffer = finding.buffer.location();
  return {finding.rule->id, finding.call.location()->line, buffer != nullptr ? buffer->line : 0};
}

Faults faults_of(const std::vector<Finding>& findings) {
  Faults faults;
  for (const Finding& finding : findings) faults.insert(fault_of(finding));
  return faults;
}

class FaultyProgram : public Scenario {
 public:
  explicit FaultyProgram(unsigned seed) : random_(seed) {
    std::vector<Graph> graphs(1 + below(3));
    for (Graph& graph : graphs) build(graph);
    if (below(3) == 0) break_a_capture();
    if (below(3) == 0) let_work_escape();
    for (int round = 0; round < 2; ++round) {
      for (Graph& graph : graphs) replay(graph);
    }
    if (below(2) == 0) {
      launch(graphs[below(graphs.size())].exec, {}, plant("replay-fault"));
      fail({.role = CallRole::kSynchronize, .result = Result::kIllegalAddress}, next_line());
    }
  }

  Faults planted;

 private:
  struct Input {
    Buffer buffer;
    std::uint32_t line;
  };
  struct Graph {
    GraphHandle handle{};
    ExecHandle exec{};
    std::vector<Input> inputs;  // that no fault has used yet
  };

  std::size_t below(std::size_t bound) { return random_() % bound; }
  int next_line() { return static_cast<int>(++line_); }

  int plant(std::string_view rule, std::uint32_t buffer_line = 0, std::uint32_t line = 0) {
    planted.emplace(rule, line != 0 ? line : ++line_, buffer_line);
    return static_cast<int>(line != 0 ? line : line_);
  }

  Input new_input() { return {allocate(1000, MemoryKind::kDevice, next_line()), line_}; }
  Operation any_kernel(Buffer input) { return kernel(fmt::format("layer{}", below(3)), {reads(input)}); }

  void build(Graph& graph) {
    graph.handle = create_graph(next_line());
    for (std::size_t count = 3 + below(4); count != 0; --count)
      add(graph.handle, any_kernel(graph.inputs.emplace_back(new_input()).buffer), {}, next_line());
    if (below(2) == 0) {
      const Input packet = new_input();
      add(graph.handle, memset(packet.buffer), {}, next_line());
      add(graph.handle, memset(packet.buffer), {}, plant("missing-edge", packet.line));
    }
    if (below(4) == 0) add(graph.handle, any_kernel(host()), {}, plant("host-pointer-in-kernel"));
    if (below(4) == 0)
      fail({.role = CallRole::kEditGraph, .result = Result::kInvalidValue, .graph = graph.handle},
           plant("graph-call-failed"));
    graph.exec = instantiate(graph.handle, false, next_line());
  }

  void break_a_capture() {
    begin_capture(next_line());
    fail({.role = CallRole::kSynchronize, .result = Result::kCaptureUnsupported, .stream = stream},
         plant("illegal-call-in-capture"));
    launch(instantiate(end_capture(next_line()), false, next_line()), {}, next_line());
  }

  void let_work_escape() {
    const Buffer inside = new_input().buffer, outside = new_input().buffer;
    begin_capture(next_line());
    issue(memset(inside), {}, next_line());
    issue(memset(outside), new_stream(), plant("escaped-work"));
    end_capture(next_line());
  }

  // The driver refuses it, and another thread gets its turn before that is known.
  void fail_to_free(Buffer buffer) {
    const auto thread = static_cast<std::uint32_t>(1 + below(3));
    switch_thread(thread);
    free(buffer, {}, next_line());
    switch_thread(thread + 1);
    synchronize(stream);
    switch_thread(thread);
    refuse(CallRole::kRelease);
  }

  void replay(Graph& graph) {
    if (!graph.inputs.empty()) fail_to_free(graph.inputs.front().buffer);
    if (below(5) == 0) {
      fail({.role = CallRole::kUpdateExec, .result = Result::kUpdateFailure, .graph = graph.handle, .exec = graph.exec},
           plant("update-rejected"));
    }
    for (; !graph.inputs.empty() && below(3) != 0; graph.inputs.pop_back()) {
      const Input input = graph.inputs.back();
      switch_thread(static_cast<std::uint32_t>(1 + below(3)));
      if (below(2) == 0) {
        issue(memset(input.buffer), new_stream(), plant("replay-race", input.line));
      } else {
        free(input.buffer, {}, plant("stale-address", input.line, below(2) == 0 ? kSharedFree : 0));
      }
    }
    launch(graph.exec, {}, next_line());
    synchronize();
  }

  std::mt19937 random_;
  std::uint32_t line_ = kSharedFree;
};

// A checkout, with what its team has accepted so far.
class Team {
 public:
  Team() { save_source(); }

  [[nodiscard]] report::Report report_of(analyzers::Analysis analysis) const {
    analyzers::Totals totals = totals_of(analysis);
    report::Report report{std::move(analysis), std::move(totals), *sources_};
    apply_policy(policy_, report);
    apply_baseline(baseline_, report);
    return report;
  }

  // In one of five ways. Returns whether that was meant to accept a fault.
  std::function<bool(const Finding&)> accept(const Finding& finding, const analyzers::Analysis& analysis,
                                             unsigned way) {
    const Fault fault = fault_of(finding);
    const auto same_rule = [rule = finding.rule](const Finding& other) { return other.rule == rule; };
    if (way < 2) {
      policy_.levels[std::string(finding.rule->id)] = way == 0 ? std::nullopt : std::optional(Level::kNote);
      return same_rule;
    }
    if (way == 2) {
      comments_[std::get<1>(fault)] = finding.rule->id;
      save_source();
      return [fault](const Finding& other) { return std::get<1>(fault_of(other)) == std::get<1>(fault); };
    }
    if (way == 3 && !finding.kernels.empty()) {
      const std::string name = finding.kernels.front()->short_name;
      policy_.suppressions.push_back({.rule = std::string(finding.rule->id), .kernel = name});
      return [same_rule, name](const Finding& other) {
        return same_rule(other) && std::ranges::count(other.kernels, name, &model::Kernel::short_name) != 0;
      };
    }
    const Finding& alone = *std::ranges::find(analysis.findings, finding.key, &Finding::key);
    baseline_.push_back(report::baseline_of({{.findings = {alone}}, {}, *sources_}).front());
    return [fault](const Finding& other) { return fault_of(other) == fault; };
  }

  void write_baseline(const analyzers::Analysis& analysis) { baseline_ = baseline_of(report_of(analysis)); }

 private:
  void save_source() {
    std::string source;
    for (std::uint32_t line = 1; line <= kLines; ++line) {
      source += fmt::format("step_{}();{}\n", line,
                            comments_.contains(line) ? fmt::format("  // graphlint: ignore[{}]", comments_[line]) : "");
    }
    folder_.write("app.cu", source);
    sources_.emplace(folder_.path());
  }

  Scratch folder_;
  std::optional<report::Sources> sources_;
  std::map<std::uint32_t, std::string_view> comments_;
  report::Policy policy_;
  report::Baseline baseline_;
};

analyzers::Analysis analysis_of(FaultyProgram& program) {
  analyzers::Analysis analysis = program.finish();
  analysis.findings = program.all_findings();
  return analysis;
}

std::vector<Finding> failing(std::vector<Finding> findings) {
  std::erase_if(findings, [](const Finding& finding) { return finding.level == Level::kNote; });
  return findings;
}

TEST_CASE("accepting a finding leaves every other fault, until the last is accepted") {
  std::size_t accepted = 0, uncovered = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    FaultyProgram program(seed);
    const analyzers::Analysis analysis = analysis_of(program);
    std::vector<Finding> left = failing(analysis.findings);
    REQUIRE(faults_of(left) == program.planted);

    Team team;
    for (std::mt19937 random(seed);; ++accepted) {
      report::Report report = team.report_of(analysis);
      REQUIRE(faults_of(failing(report.analysis.findings)) == faults_of(left));
      prepare_for_display(report);
      REQUIRE((verdict_of(report) == report::Verdict::kFindings) == !left.empty());
      if (left.empty()) break;

      // Only a crash has a cause among these faults, and the rest are all shown, if only beside another at their line.
      const std::vector<Finding> shown = failing(report.analysis.findings);
      for (const Finding& finding : left) {
        const auto is_its_line = [&finding](const Finding& other) { return other.call.stack == finding.call.stack; };
        const bool is_shown = std::ranges::any_of(shown, is_its_line);
        REQUIRE((is_shown || finding.is_crash));
        uncovered += is_shown && left.size() == 1 && !finding.explanations.begin()->empty() ? 1 : 0;
      }
      std::erase_if(left, team.accept(shown[random() % shown.size()], analysis, random() % 6));
    }
  }
  CHECK(accepted > 1000);
  CHECK(uncovered > 10);
}

TEST_CASE("the order of inputs changes nothing") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    std::array<FaultyProgram, 3> programs{FaultyProgram(seed), FaultyProgram(seed + 1000), FaultyProgram(seed + 2000)};
    Team team;
    team.write_baseline(analysis_of(programs[0]));
    std::set<std::pair<report::Verdict, std::set<analyzers::FindingKey>>> outcomes;
    std::array<std::size_t, 3> order{0, 1, 2};
    do {
      analyzers::MergedAnalysis merged;
      for (const std::size_t index : order) merged.add(analysis_of(programs.at(index)));
      report::Report report = team.report_of(merged.take());
      analyzers::hide_explained(report.analysis.findings);
      std::set<analyzers::FindingKey> keys;
      for (const Finding& finding : report.analysis.findings) keys.insert(finding.key);
      outcomes.emplace(verdict_of(report), keys);
    } while (std::ranges::next_permutation(order).found);
    CHECK(outcomes.size() == 1);
  }
}

TEST_CASE("the table of causes names only rules") {
  for (const analyzers::Cause& row : analyzers::table_of_causes()) {
    for (const auto* rules : {&row.causes, &row.effects}) {
      for (const std::string_view rule : *rules) CHECK(analyzers::find_rule(rule) != nullptr);
    }
  }
}

}  // namespace
}  // namespace graphlint::test
