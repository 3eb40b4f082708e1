// Tells a test runner what each of its tests has done wrong, while the runner is being recorded.
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <iostream>
#include <map>
#include <memory>
#include <set>

#include "analyzers/check_trace.h"
#include "report/fingerprint.h"
#include "report/json_parts.h"
#include "report/text.h"
#include "tool/commands.h"
#include "tool/gate.h"
#include "tool/option_values.h"
#include "tool/say.h"
#include "tool/settings.h"
#include "trace/events/raw_log.h"
#include "trace/reader.h"

namespace graphlint::tool {
namespace {

// Reads the runner's own log once, however many tests there are.
class Follower {
 public:
  Follower(trace::Path folder, const std::string& runner, const Settings& settings, const Gate& gate)
      : folder_(std::move(folder)), settings_(settings), gate_(gate) {
    std::array<char, HOST_NAME_MAX + 1> host{};
    gethostname(host.data(), host.size() - 1);
    own_prefix_ = fmt::format("{}-{}-", host.data(), runner);
  }

  void answer(const std::string& test) {
    find_new_logs();
    const bool has_news = has_own_log_ && sealer_.seal_new_records() != 0;
    if (!has_news && !children_.contains(test)) return say_line(report::Json::array());
    // Rules have their last word when a process ends, so a copy of this one pretends that the runner has.
    const pid_t copy = fork();
    if (copy == 0) _exit(answer_in_copy(test));
    if (int status = 0; copy < 0 || waitpid(copy, &status, 0) < 0 || status != 0) throw Error("cannot check " + test);
  }

 private:
  static void say_line(const report::Json& findings) {
    std::puts(findings.dump(-1, ' ', /*ensure_ascii=*/true, report::Json::error_handler_t::replace).c_str());
    std::fflush(stdout);
  }

  void find_new_logs() {
    for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
      if (entry.path().extension() != events::kRawLogExtension || known_.contains(entry.path())) continue;
      const trace::LogStart start = trace::start_of_log(entry.path());
      if (start.process.pid == 0) continue;  // it is just being made
      known_.insert(entry.path());
      if (!has_own_log_ && entry.path().filename().native().starts_with(own_prefix_)) {
        sealer_.begin_process(entry.path());
        has_own_log_ = true;
      } else {
        children_[start.test].push_back(entry.path());
      }
    }
  }

  int answer_in_copy(const std::string& test) {
    try {
      if (has_own_log_) sealer_.end_process({events::ProcessEnded::How::kFinished});
      for (const trace::Path& log : children_[test]) {
        sealer_.begin_process(log);
        sealer_.seal_new_records();
        const events::ProcessEnded ended = sealer_.ending();
        // One that is still running must not look as if it had crashed.
        sealer_.end_process(ended.how == events::ProcessEnded::How::kCutOff ? events::ProcessEnded{ended.how, true}
                                                                            : ended);
      }
      sealer_.finish();
      say_line(findings_of(test, checker_.finish()));
      return 0;
    } catch (const std::exception& error) {
      say(error.what());
      return 1;
    }
  }

  [[nodiscard]] report::Json findings_of(const std::string& test, analyzers::Analysis analysis) const {
    std::erase_if(analysis.findings, [&test](const analyzers::Finding& one) { return !one.tests.contains(test); });
    analysis.source_files.clear();  // unused ignore comments are a matter for the whole run
    report::Report report{std::move(analysis), {}, settings_.sources(), gate_.fail_on()};
    apply_policy(settings_.policy(), report);
    apply_baseline(gate_.baseline(), report);
    prepare_for_display(report);

    report::Json findings = report::Json::array();
    const auto add = [&](const analyzers::Finding& finding, bool fails) {
      findings.push_back({{"rule", finding.rule->id},
                          {"identity", identity_of(finding, report.sources).digest()},
                          {"fails", fails},
                          {"text", to_text(finding, report)}});
    };
    for (const analyzers::Finding& finding : report.analysis.findings) add(finding, report.fails_at(finding.level));
    for (const report::AcceptedFinding& accepted : report.accepted) add(accepted.finding, false);
    return findings;
  }

  trace::Path folder_;
  const Settings& settings_;
  const Gate& gate_;
  std::string own_prefix_;
  analyzers::Checker checker_{settings_.analysis_options()};
  trace::Sealer sealer_{{.recorder_loaded = true}, settings_.source_root(), checker_};
  bool has_own_log_ = false;
  std::set<trace::Path> known_;
  std::map<std::string, std::vector<trace::Path>> children_;  // the other logs, by the test that they began in
};

struct FollowCommand {
  std::string folder, runner;
  Settings settings;
  Gate gate;

  ExitCode run() {
    settings.load();
    gate.load();
    if (!is_directory(trace::Path(folder)) || !trace::is_recording(folder))
      throw Error(fmt::format("{} is not a folder of raw logs", folder));
    Follower follower(folder, runner, settings, gate);
    for (std::string test; std::getline(std::cin, test, '\0');)
      follower.answer(test.substr(0, events::TestEntered::kLongestText));
    return ExitCode::kSuccess;
  }
};

}  // namespace

Command make_follow_command() {
  const auto follow = std::make_shared<FollowCommand>();
  Command command{.name = "follow",
                  .summary = "Check each test of a running job, for the pytest plugin",
                  .examples = {"graphlint.trace.raw-a1B2c3 4711"},
                  .arguments = {{"FOLDER", "The job's raw logs", set_text(follow->folder)},
                                {"PID", "The process that runs the tests", set_text(follow->runner)}},
                  .run = [follow](const auto& /*given*/) { return follow->run(); }};
  follow->gate.add_options(command);
  follow->settings.add_options(command);
  return command;
}

}  // namespace graphlint::tool
