#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "dot/draw.h"
#include "dot/layout_cost.h"
#include "dot/picture_file.h"
#include "dump/dump.h"
#include "tool/commands.h"
#include "tool/inputs.h"
#include "trace/error.h"
#include "trace/reader.h"

namespace graphlint::tool {
namespace {

struct DotCommand {
  std::string output, input;
  std::uint32_t graph = 0;  // 0 leaves the choice to graphlint
  dot::View view;
  Settings settings;

  void run() {
    if (!dot::may_replace(output) && (dump::is_dump(output) || trace::is_recording(output))) {
      throw Error(
          fmt::format("{0} is not a picture that graphlint drew, so it is left alone; to draw it, run "
                      "graphlint dot out.svg --from {0}",
                      output));
    }
    dot::require_drawable(output);
    settings.load();
    const analyzers::Analysis analysis = analyze_inputs(
        input.empty() ? std::vector<trace::Path>() : std::vector<trace::Path>{input}, settings, KeepGraphs::kYes);
    if (const std::string why = totals_of(analysis).why_empty; !why.empty())
      throw Error("there is nothing to draw: " + why);
    const std::size_t wanted_radius = view.radius;
    const dot::Drawing drawing = draw_within_limits(analysis);
    dot::write_picture(drawing.diagram, output);
    if (view.radius != wanted_radius)
      fmt::print(stderr, "Drew a radius of {}, because {} opens too much to lay out.\n", view.radius, wanted_radius);
    if (!drawing.left_out.empty()) fmt::print(stderr, "{}\n", drawing.left_out);
  }

  // Shrinks the radius of --around until the picture can be laid out.
  dot::Drawing draw_within_limits(const analyzers::Analysis& analysis) {
    const auto chosen = graph != 0 ? std::optional(graph) : std::nullopt;
    if (chosen) graphs_numbered(graph, analysis, input);
    const bool may_shrink = !view.around.empty() && dot::format_of(output) != dot::Format::kDot;
    for (;; view.radius = view.radius * 2 / 3) {
      dot::Drawing drawing = dot::draw(analysis, chosen, view);
      if (!may_shrink || view.radius == 0 || dot::obstacle_to_layout(drawing.diagram).empty()) return drawing;
    }
  }
};

}  // namespace

void add_dot_command(CLI::App& app, ExitCode& /*exit_code*/) {
  CLI::App& command = *app.add_subcommand("dot", "Draw graphs, with their findings marked");
  const auto dot = std::make_shared<DotCommand>();
  command.add_option("OUT", dot->output, "A .dot, .svg or .png file, or - for DOT on standard output")
      ->type_name("")
      ->required();
  command.add_option("--from", dot->input, "The trace or dump to draw (default: graphlint.trace)")->type_name("INPUT");
  command.add_option("--graph", dot->graph, "Draw this graph, not those with findings")
      ->type_name("N")
      ->check(CLI::Range(1U, UINT32_MAX).description(""));
  CLI::Option* around = command
                            .add_option("--around", dot->view.around,
                                        "Open the graph at a node's number, a file:line or part of a kernel's name")
                            ->type_name("NODE");
  command.add_option("--radius", dot->view.radius, "How many edges away --around reaches (default: 3)")
      ->type_name("N")
      ->check(CLI::Range(0, 100).description(""))
      ->needs(around);
  command.add_flag("--full", dot->view.full, "Fold nothing")->excludes(around);
  dot->settings.add_options(command);
  command.callback([dot] { dot->run(); });
}

}  // namespace graphlint::tool
