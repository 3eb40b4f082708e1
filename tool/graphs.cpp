#include <CLI/CLI.hpp>
#include <memory>

#include "report/graph_listing.h"
#include "tool/commands.h"
#include "tool/inputs.h"

namespace graphlint::tool {
namespace {

struct GraphsCommand {
  std::string input;
  std::uint32_t number = 0;
  bool json = false;
  Settings settings;

  void run() {
    settings.load();
    const analyzers::Analysis analysis = analyze_inputs(
        input.empty() ? std::vector<trace::Path>{} : std::vector<trace::Path>{input}, settings, KeepGraphs::kYes);
    const analyzers::GraphRecord* chosen = number != 0 ? &graph_numbered(number, analysis, input) : nullptr;
    trace::write_file("-", json ? report::graphs_as_json(analysis, chosen) : report::graphs_as_text(analysis, chosen));
  }
};

}  // namespace

void add_graphs_command(CLI::App& app, ExitCode& /*exit_code*/) {
  CLI::App& command =
      *app.add_subcommand("graphs", "List graphs, the memory that they hold and the buffers that they need");
  const auto graphs = std::make_shared<GraphsCommand>();
  command.add_option("INPUT", graphs->input, "A trace or a dump (default: graphlint.trace)")->type_name("");
  command.add_option("--graph", graphs->number, "List this graph's buffers")
      ->type_name("N")
      ->check(CLI::Range(1U, UINT32_MAX).description(""));
  command.add_flag("--json", graphs->json, "Write JSON instead of text");
  graphs->settings.add_options(command);
  command.callback([graphs] { graphs->run(); });
}

}  // namespace graphlint::tool
