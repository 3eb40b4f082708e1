#include <CLI/CLI.hpp>
#include <memory>

#include "tool/commands.h"
#include "tool/inputs.h"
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
    const KeepGraphs keep = reports.wants_graphs() ? KeepGraphs::kYes : KeepGraphs::kNo;
    return reports.publish(analyze_inputs({inputs.begin(), inputs.end()}, settings, keep), settings, stdout);
  }
};

}  // namespace

void add_check_command(CLI::App& app, ExitCode& exit_code) {
  CLI::App& command = *app.add_subcommand("check", "Check traces or NVIDIA's DOT dumps; needs no GPU");
  const auto check = std::make_shared<CheckCommand>();
  command.add_option("INPUT", check->inputs, "Traces, dumps or folders of them (default: graphlint.trace)")
      ->type_name("");
  check->reports.add_options(command);
  check->settings.add_options(command);
  command.callback([check, &exit_code] { exit_code = check->run(); });
}

}  // namespace graphlint::tool
