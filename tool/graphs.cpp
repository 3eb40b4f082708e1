#include <memory>

#include "report/graph_listing.h"
#include "tool/commands.h"
#include "tool/inputs.h"
#include "tool/option_values.h"

namespace graphlint::tool {
namespace {

struct GraphsCommand {
  std::string input;
  std::uint32_t number = 0;
  bool lists_each = false, with_buffers = false, json = false;
  Settings settings;

  void run() {
    settings.load();
    const analyzers::Analysis analysis = read_graphs(input, settings);
    const analyzers::GraphRecord* chosen = number != 0 ? &graph_numbered(number, analysis, input) : nullptr;
    if (!json && !lists_each && !with_buffers && chosen == nullptr)
      return trace::write_file("-", report::sites_as_text(analysis));
    trace::write_file("-", (json ? report::graphs_as_json : report::graphs_as_text)(analysis, chosen, with_buffers));
  }
};

}  // namespace

Command make_graphs_command() {
  const auto graphs = std::make_shared<GraphsCommand>();
  Command command{
      .name = "graphs",
      .summary = "List graphs by the line that made them, with their memory and what runs between their launches",
      .examples = {"", "other.trace --graph 2 --json"},
      .arguments = {{"INPUT", "A trace or a dump (default: graphlint.trace)", set_text(graphs->input),
                     Argument::Count::kOptional}},
      .options = {{"--each", "", "List every graph by itself", set_flag(graphs->lists_each)},
                  {"--graph", "N", "List this graph's buffers", set_number(graphs->number, 1)},
                  {"--buffers", "", "List every graph's buffers", set_flag(graphs->with_buffers)},
                  {"--json", "", "Write JSON instead of text", set_flag(graphs->json)}},
      .run = [graphs](const auto& /*given*/) { return graphs->run(), ExitCode::kSuccess; }};
  graphs->settings.add_options(command);
  return command;
}

}  // namespace graphlint::tool
