#include "report/diff.h"

#include <fmt/core.h>

#include <charconv>
#include <memory>

#include "dot/draw_diff.h"
#include "dot/picture_file.h"
#include "tool/commands.h"
#include "tool/inputs.h"
#include "tool/option_values.h"
#include "tool/output_files.h"
#include "tool/say.h"
#include "trace/error.h"

namespace graphlint::tool {
namespace {

using Graphs = std::vector<std::shared_ptr<const model::Graph>>;

struct Operand {
  std::string path;
  std::optional<std::uint32_t> graph{};
};

// "run.trace:2", unless a file has that whole name. ":2" is a graph of the default trace.
Operand parse_operand(const std::string& text) {
  if (text.empty()) throw Error("an input's name is empty");
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos || std::filesystem::exists(text)) return {text};
  std::uint32_t number = 0;
  const char* end = text.data() + text.size();
  const auto [parsed_to, problem] = std::from_chars(text.data() + colon + 1, end, number);
  if (parsed_to != end || problem != std::errc()) return {text};
  return {colon == 0 ? kDefaultTrace : text.substr(0, colon), number};
}

Graphs graphs_of(const analyzers::Analysis& analysis, const Operand& operand, const Operand& other) {
  const analyzers::Totals totals = totals_of(analysis);
  if (analysis.graphs.empty())
    throw Error(fmt::format("{} has nothing to compare: {}", operand.path, totals.why_empty));
  const auto wanted = operand.graph || analysis.graphs.size() == 1 ? operand.graph : other.graph;
  if (wanted) return {graph_numbered(*wanted, analysis, operand.path).graph};
  Graphs graphs;
  for (const analyzers::GraphRecord& record : analysis.graphs) graphs.push_back(record.graph);
  return graphs;
}

struct DiffCommand {
  std::string first_text, second_text, json_path, picture_path;
  bool full = false, struct_bytes = false;
  Settings settings;

  ExitCode run() {
    require_outputs();
    settings.load();
    const Operand first = parse_operand(first_text), second = parse_operand(second_text);
    const analyzers::Analysis first_analysis = analyze(first.path);
    const auto second_analysis = first.path != second.path ? std::optional(analyze(second.path)) : std::nullopt;
    const Graphs befores = graphs_of(first_analysis, first, second);
    const Graphs afters = graphs_of(second_analysis ? *second_analysis : first_analysis, second, first);

    report::DiffReport report{first.path, second.path};
    for (std::size_t at = 0; at < std::max(befores.size(), afters.size()); ++at) {
      if (at >= afters.size()) {
        report.only_in_first.push_back(befores[at]);
      } else if (at >= befores.size()) {
        report.only_in_second.push_back(afters[at]);
      } else {
        report.pairs.push_back(diff_graphs(befores[at], afters[at], analyzers::StructBytes{struct_bytes}));
      }
    }
    std::fputs(to_text(report, report::DiffLength{full}).c_str(),
               json_path == "-" || picture_path == "-" ? stderr : stdout);
    if (!json_path.empty()) trace::write_file(json_path, to_json(report));
    if (!picture_path.empty()) draw(report);
    return report.has_differences() ? ExitCode::kFindings : ExitCode::kSuccess;
  }

  void require_outputs() const {
    OutputFiles files;
    if (!json_path.empty()) files.claim_report("--json", json_path, OutputKind::kDiff);
    if (picture_path.empty()) return;
    files.claim_report("--dot", picture_path, OutputKind::kPicture);
  }

  [[nodiscard]] analyzers::Analysis analyze(const std::string& path) const {
    analyzers::Analysis analysis = read_graphs(path, settings);
    for (const std::string& why : totals_of(analysis).why_incomplete())
      say(fmt::format("{} is incomplete: {}", path, why));
    return analysis;
  }

  void draw(const report::DiffReport& report) const {
    constexpr std::size_t kMostPairs = 4;
    std::vector<dot::Scene> scenes;
    std::size_t differing = 0;
    for (const analyzers::GraphDiff& pair : report.pairs) {
      if (!pair.is_empty() && ++differing <= kMostPairs) scenes.push_back(dot::scene_of(pair, report.title_of(pair)));
    }
    if (scenes.empty()) scenes.push_back(dot::scene_of(report.pairs.front(), report.title_of(report.pairs.front())));
    const std::string footnote =
        differing > kMostPairs
            ? fmt::format("Drew {} of {} pairs that differ. Name one as A:N B:N.", kMostPairs, differing)
            : "";
    dot::write_picture(dot::compose(scenes, {.full = full}, footnote), picture_path);
  }
};

}  // namespace

Command make_diff_command() {
  const auto diff = std::make_shared<DiffCommand>();
  Command command{
      .name = "diff",
      .summary = "Compare graphs of one trace, of two runs or of dumps",
      .examples = {":1 :2", "before.trace after.trace --dot changes.svg"},
      .exit_codes = "  0  The graphs are equal\n  1  They differ\n  2  graphlint could not do its job\n",
      .arguments = {{"A", "A trace or dump, with :N for one of its graphs", set_text(diff->first_text)},
                    {"B", "What to compare it with, in the same form", set_text(diff->second_text)}},
      .options = {{"--json", "FILE", "Write JSON; - is standard output", set_text(diff->json_path)},
                  {"--dot", "FILE", "Draw the differences, as .dot, .svg or .png", set_text(diff->picture_path)},
                  {"--full", "", "List every difference, and fold nothing in the picture", set_flag(diff->full)},
                  {"--struct-bytes", "", "Also compare numbers inside structs, and so their padding",
                   set_flag(diff->struct_bytes)}},
      .run = [diff](const auto& /*given*/) { return diff->run(); }};
  diff->settings.add_options(command);
  return command;
}

}  // namespace graphlint::tool
