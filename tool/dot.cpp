#include <fmt/core.h>

#include <cstdio>
#include <memory>

#include "analyzers/display.h"
#include "dot/draw.h"
#include "dot/layout_cost.h"
#include "dot/picture_file.h"
#include "dump/dump.h"
#include "tool/commands.h"
#include "tool/inputs.h"
#include "tool/option_values.h"
#include "trace/error.h"
#include "trace/reader.h"

namespace graphlint::tool {
namespace {

struct DotCommand {
  std::string output, input;
  std::uint32_t graph = 0;  // 0 leaves the choice to graphlint
  dot::View view;
  std::uint32_t radius = static_cast<std::uint32_t>(view.radius);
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
    analyzers::Analysis analysis = read_graphs(input, settings);
    analysis.findings = analyzers::shown_by_default(std::move(analysis.findings));
    if (const std::string why = totals_of(analysis).why_empty; !why.empty())
      throw Error("there is nothing to draw: " + why);
    view.radius = radius;
    const dot::Drawing drawing = draw_within_limits(analysis);
    dot::write_picture(drawing.diagram, output);
    if (view.radius != radius)
      std::fprintf(stderr, "Drew a radius of %zu, because %u opens too much to lay out.\n", view.radius, radius);
    if (!drawing.left_out.empty()) std::fprintf(stderr, "%s\n", drawing.left_out.c_str());
  }

  // Of two files, the input is the one that exists and is no picture.
  [[nodiscard]] std::string advice_on(const std::string& extra) const {
    const bool is_swapped = !dot::may_replace(output) && dot::may_replace(extra);
    return fmt::format("the input follows --from: graphlint dot {} --from {}", is_swapped ? extra : output,
                       is_swapped ? output : extra);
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

Command make_dot_command() {
  const auto dot = std::make_shared<DotCommand>();
  Command command{
      .name = "dot",
      .summary = "Draw graphs, with their findings marked",
      .examples = {"graph.svg", "graph.png --from other.trace --graph 2 --around model.py:88"},
      .arguments = {{"OUT", "A .dot, .svg or .png file, or - for DOT on standard output", set_text(dot->output)}},
      .options = {{"--from", "INPUT", "The trace or dump to draw (default: graphlint.trace)", set_text(dot->input)},
                  {"--graph", "N", "Draw this graph, not those with findings", set_number(dot->graph, 1)},
                  {"--around", "NODE",
                   "Open the graph at a node's number, file:line, module, operator, tensor or kernel",
                   set_text(dot->view.around)},
                  {.name = "--radius",
                   .value_name = "N",
                   .help = "How many edges away --around reaches (default: 3)",
                   .set = set_number(dot->radius, 0, 100),
                   .needs = "--around"},
                  {.name = "--full", .help = "Fold nothing", .set = set_flag(dot->view.full), .excludes = "--around"}},
      .advice_on_extra_argument = [dot](const std::string& extra) { return dot->advice_on(extra); },
      .run = [dot](const auto& /*given*/) { return dot->run(), ExitCode::kSuccess; }};
  dot->settings.add_reference_option(command);
  dot->settings.add_options(command);
  return command;
}

}  // namespace graphlint::tool
