#include <memory>

#include "tool/commands.h"
#include "tool/inputs.h"
#include "tool/option_values.h"
#include "tool/reports.h"

namespace graphlint::tool {
namespace {

struct CheckCommand {
  std::vector<std::string> inputs;
  Settings settings;
  Reports reports;

  ExitCode run() {
    settings.load();
    reports.prepare();

    const InputList list = list_inputs({inputs.begin(), inputs.end()}, settings.sources());
    return reports.publish(analyze_inputs(list, settings, reports.graphs_to_keep()), settings, stdout, list.outdated);
  }
};

}  // namespace

Command make_check_command() {
  const auto check = std::make_shared<CheckCommand>();
  Command command{.name = "check",
                  .summary = "Check traces or NVIDIA's DOT dumps; needs no GPU",
                  .examples = {"", "traces --baseline baseline.json --sarif out.sarif", "dump.dot --html report.html"},
                  .exit_codes = kGateExitCodes,
                  .arguments = {{"INPUT", "Traces, dumps or folders of them (default: graphlint.trace)",
                                 add_text(check->inputs), Argument::Count::kAny}},
                  .run = [check](const auto& /*given*/) { return check->run(); }};
  check->settings.add_reference_option(command);
  check->reports.add_options(command);
  check->settings.add_options(command);
  return command;
}

}  // namespace graphlint::tool
