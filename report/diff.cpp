#include "report/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "analyzers/describe.h"
#include "report/escape.h"
#include "report/json_names.h"

namespace graphlint::report {
namespace {

using analyzers::GraphDiff;

std::string short_text(const GraphDiff::Side& side, const model::Node& node) {
  const model::Kernel* kernel = node.action->kernel;
  if (const auto& call = node.action->operator_call)
    return fmt::format("#{} {}", side.numbers.at(node.id), call->op->name);
  return fmt::format("#{} {}", side.numbers.at(node.id),
                     kernel != nullptr ? kernel->short_name : analyzers::name_of(node.action->kind));
}

class Text {
 public:
  Text(const DiffReport& report, DiffLength length) : report_(report), length_(length) {}

  std::string write() && {
    std::size_t equal = 0;
    for (const GraphDiff& pair : report_.pairs) {
      if (pair.is_empty() && pair.update_obstacles.empty()) {
        ++equal;
      } else {
        add_pair(pair);
      }
    }
    for (const auto& graph : report_.only_in_first) add_lone_graph("-", report_.first_input, *graph);
    for (const auto& graph : report_.only_in_second) add_lone_graph("+", report_.second_input, *graph);
    if (equal != 0)
      add(fmt::format("no differences in {} of graphs",
                      analyzers::count_of(equal, text_.empty() ? "pair" : "other pair")));
    return std::move(text_);
  }

 private:
  void add(std::string_view line) { text_ += log_safe(terminal_safe(line)) + '\n'; }

  void add_lone_graph(std::string_view sign, const std::string& input, const model::Graph& graph) {
    add(fmt::format("{} {} is only in {}", sign, analyzers::name_of(*graph.info), input));
  }

  void add_side(std::string_view sign, const std::string& input, const GraphDiff::Side& side) {
    const model::GraphInfo& info = *side.graph->info;
    add(fmt::format("{} {}: {}, {}{}", sign, input, analyzers::name_of(info),
                    analyzers::count_of(side.numbers.size(), "node"),
                    info.made.location() != nullptr ? ", made at " + analyzers::where(info.made) : ""));
  }

  template <class Item, class Add>
  void add_list(const std::vector<Item>& items, std::string_view noun, Add add_item) {
    constexpr std::size_t kScreenful = 25;
    const std::size_t shown = length_ == DiffLength::kWhole ? items.size() : std::min(items.size(), kScreenful);
    for (const Item& item : std::span(items).first(shown)) add_item(item);
    if (shown < items.size())
      add(fmt::format("  and {}; --full lists all", analyzers::count_of(items.size() - shown, noun)));
  }

  void add_pair(const GraphDiff& pair) {
    add_side("---", report_.first_input, pair.before);
    add_side("+++", report_.second_input, pair.after);
    add_list(pair.nodes, "more node", [&](const analyzers::NodeDifference& difference) {
      const bool is_removed = difference.after == nullptr;
      const model::Node& node = is_removed ? *difference.before : *difference.after;
      add(fmt::format("{} #{} {}",
                      is_removed                     ? '-'
                      : difference.before == nullptr ? '+'
                                                     : '~',
                      (is_removed ? pair.before : pair.after).numbers.at(node.id), analyzers::describe(node)));
      for (const analyzers::Change& change : difference.changes)
        add(fmt::format("    {}: {} -> {}", change.what, change.before, change.after));
    });
    add_list(pair.edges, "more edge", [&](const analyzers::EdgeDifference& edge) {
      const GraphDiff::Side& side = edge.added ? pair.after : pair.before;
      add(fmt::format("{} edge {} -> {}", edge.added ? '+' : '-', short_text(side, *edge.from),
                      short_text(side, *edge.to)));
    });
    add(summary_of(pair));
    add(update_verdict_of(pair));
    if (length_ == DiffLength::kWhole && pair.update_obstacles.size() > 1) {
      for (const std::string& obstacle : std::span(pair.update_obstacles).subspan(1)) add("    " + obstacle);
    }
  }

  const DiffReport& report_;
  DiffLength length_;
  std::string text_;
};

Json json_of(const GraphDiff::Side& side, const model::Node* node) {
  if (node == nullptr) return {};
  const model::Action& action = *node->action;
  const model::Frame* frame = action.call.location();
  Json json{
      {"number", side.numbers.at(node->id)},
      {"kind", analyzers::name_of(action.kind)},
      {"kernel", action.kernel != nullptr ? Json(action.kernel->full_name) : Json()},
      {"location", frame != nullptr && frame->line != 0 ? Json{{"file", frame->file}, {"line", frame->line}} : Json()}};
  json.update(names_of(action.scope));
  return json;
}

Json json_of(const GraphDiff& pair) {
  Json nodes = Json::array(), edges = Json::array();
  for (const auto& [before, after, changes] : pair.nodes) {
    Json fields = Json::array();
    for (const analyzers::Change& change : changes)
      fields.push_back({{"what", change.what}, {"first", change.before}, {"second", change.after}});
    nodes.push_back({{"change", before == nullptr  ? "added"
                                : after == nullptr ? "removed"
                                                   : "changed"},
                     {"first", json_of(pair.before, before)},
                     {"second", json_of(pair.after, after)},
                     {"fields", fields}});
  }
  for (const auto& [added, from, to] : pair.edges) {
    const analyzers::NodeNumbers& numbers = (added ? pair.after : pair.before).numbers;
    edges.push_back(
        {{"change", added ? "added" : "removed"}, {"from", numbers.at(from->id)}, {"to", numbers.at(to->id)}});
  }
  return {{"first_graph", pair.before.graph->info->number},
          {"second_graph", pair.after.graph->info->number},
          {"equal", pair.is_empty()},
          {"nodes", nodes},
          {"edges", edges},
          {"can_update", pair.update_obstacles.empty()},
          {"update_obstacles", pair.update_obstacles}};
}

Json numbers_of(const std::vector<std::shared_ptr<const model::Graph>>& graphs) {
  Json numbers = Json::array();
  for (const auto& graph : graphs) numbers.push_back(graph->info->number);
  return numbers;
}

}  // namespace

bool DiffReport::has_differences() const {
  return !only_in_first.empty() || !only_in_second.empty() || !std::ranges::all_of(pairs, &GraphDiff::is_empty);
}

std::string DiffReport::title_of(const GraphDiff& pair) const {
  return fmt::format("{}:{} to {}:{}", first_input, pair.before.graph->info->number, second_input,
                     pair.after.graph->info->number);
}

std::string to_text(const DiffReport& report, DiffLength length) { return Text(report, length).write(); }

std::string to_json(const DiffReport& report) {
  constexpr int kVersion = 1;
  Json pairs = Json::array();
  for (const GraphDiff& pair : report.pairs) pairs.push_back(json_of(pair));
  const Json json{{"graphlint_diff", kVersion},
                  {"first", report.first_input},
                  {"second", report.second_input},
                  {"equal", !report.has_differences()},
                  {"pairs", pairs},
                  {"only_in_first", numbers_of(report.only_in_first)},
                  {"only_in_second", numbers_of(report.only_in_second)}};
  return file_text_of(json);
}

}  // namespace graphlint::report
