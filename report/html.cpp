// The page is a fixed template, style and script, plus one JSON document. The script only ever shows that document's
// strings as text.
#include "report/html.h"

#include <fmt/core.h>

#include <array>
#include <unordered_map>

#include "analyzers/describe.h"
#include "dot/draw.h"
#include "dot/layout_cost.h"
#include "dot/render.h"
#include "report/escape.h"
#include "report/html_page.h"
#include "report/json_parts.h"
#include "report/place.h"
#include "report/wording.h"
#include "text/printable.h"

namespace graphlint::report {
namespace {

using analyzers::Finding;

constexpr std::size_t kMostGraphs = 32, kMostNodes = 30'000, kMostFrames = 64, kMostDetails = 24;

// Kernel names and stacks repeat thousands of times, so each is stored once and referred to by its position.
class Table {
 public:
  template <class Make>
  std::size_t position_of(const std::string& key, Make make) {
    const auto [entry, is_new] = positions_.try_emplace(key, positions_.size());
    if (is_new) rows.push_back(make());
    return entry->second;
  }

  Json rows = Json::array();

 private:
  std::unordered_map<std::string, std::size_t> positions_;
};

class Page {
 public:
  explicit Page(const Report& report) : report_(report) {}

  Json data() {
    Json graphs = Json::array(), findings = Json::array(), notices = Json::array();
    const std::vector<dot::Subject> subjects = dot::subjects_of(report_.analysis);
    for (const dot::Subject& subject : std::span(subjects).first(std::min(subjects.size(), kMostGraphs))) {
      const dot::Scene scene = dot::scene_of(subject);
      const dot::Diagram diagram = dot::compose({&scene, 1}, {});
      if (const std::string obstacle = dot::obstacle_to_layout(diagram); !obstacle.empty()) {
        notices.push_back(terminal_safe(fmt::format("{} is not drawn: {}", scene.label, obstacle)));
      } else {
        graphs.push_back(graph(subject, scene, diagram, graphs.size()));
      }
    }
    for (const Finding& finding : report_.analysis.findings) findings.push_back(json_of(finding));
    for (const Notice& notice : notices_of(report_)) notices.push_back(terminal_safe(notice.text));
    if (subjects.size() > kMostGraphs) {
      notices.push_back(fmt::format("this page draws {} of {} graphs; {} draws any other", kMostGraphs, subjects.size(),
                                    dot::command_to_draw_one(report_.analysis)));
    }
    if (const std::size_t equal = report_.analysis.equal_graphs; equal != 0)
      notices.push_back(
          fmt::format("left out for being like those of an earlier process: {}", analyzers::count_of(equal, "graph")));
    if (omits_nodes_)
      notices.push_back(fmt::format(
          "past the first {} nodes, folded nodes are not listed or searched here; graphlint dot --around finds them",
          kMostNodes));
    return {{"summary", summary_of(report_)}, {"notices", notices},  {"findings", findings}, {"graphs", graphs},
            {"texts", texts_.rows},           {"calls", calls_.rows}};
  }

 private:
  std::size_t text(const std::string& words) {
    return texts_.position_of(words, [&words] { return terminal_safe(words); });
  }

  [[nodiscard]] Json excerpt(const model::Frame& frame) const {
    constexpr std::uint32_t kAround = 2;
    Json lines = Json::array();
    for (std::uint32_t step = 0; step <= 2 * kAround && frame.line != 0; ++step) {
      const std::uint32_t number = frame.line + step - kAround;
      const auto line = report_.sources.line(frame.file, number);
      if (!line) continue;
      lines.push_back(
          {{"number", number}, {"code", terminal_safe(displayed_code(*line))}, {"marked", number == frame.line}});
    }
    return lines;
  }

  // A position in "calls", or null if no stack was taken.
  Json call(const model::Call& made) {
    const model::Frame* location = made.location();
    if (location == nullptr) return {};
    return calls_.position_of(
        fmt::format("{} {}", static_cast<const void*>(made.stack), static_cast<const void*>(location)), [&] {
          Json stack = Json::array();
          for (const model::Frame* frame : frames_of(made)) {
            if (stack.size() >= kMostFrames && !frame->is_users()) continue;
            const Place place = place_of(*frame, report_.sources);
            const std::string name = place.file.empty() ? "" : place.function + "  ";
            stack.push_back({text(name + to_string(place)), frame->is_users()});
          }
          const Place place = place_of(*location, report_.sources);
          return Json{{"place", terminal_safe(to_string(place))},
                      {"file_name", terminal_safe(trace::Path(place.file).filename().string())},
                      {"line", place.line},
                      {"source", excerpt(*location)},
                      {"stack", stack}};
        });
  }

  Json json_of(const model::Node& node, std::size_t box, const dot::Captions& captions) {
    Json details = Json::array();
    for (const std::string& detail : captions.details(node)) {
      if (details.size() < kMostDetails) details.push_back(text(detail));
    }
    return {{"number", captions.numbers().at(node.id)},
            {"name", text(captions.name(node))},
            {"details", details},
            {"call", call(node.action->call)},
            {"box", box}};
  }

  Json graph(const dot::Subject& subject, const dot::Scene& scene, const dot::Diagram& diagram, std::size_t position) {
    Json nodes = Json::array();
    for (std::size_t box = 0; box < diagram.boxes.size(); ++box) {
      const auto& members = diagram.boxes[box].nodes;
      for (const model::Node* node : members) {
        const bool fits = ++listed_nodes_ <= kMostNodes || node == members.front();
        omits_nodes_ |= !fits;
        if (fits) nodes.push_back(json_of(*node, box, scene.captions));
      }
    }
    for (const Finding* finding : subject.findings) {
      Json numbers = Json::array();
      for (const model::NodeId id : finding->picture.nodes) {
        const auto number = scene.captions.numbers().find(id);
        if (number != scene.captions.numbers().end()) numbers.push_back(number->second);
      }
      shown_in_[finding] = {{"graph", position}, {"nodes", numbers}};
    }
    const model::GraphInfo& info = *subject.graph->info;
    const std::string process = report_.analysis.processes.size() > 1 ? ", " + info.process.text() : "";
    return {{"name", terminal_safe(fmt::format("{}{}: {}", analyzers::name_of(info), process,
                                               analyzers::count_of(scene.captions.numbers().size(), "node")))},
            {"svg", dot::render(diagram, dot::Format::kSvg)},
            {"nodes", nodes}};
  }

  Json json_of(const Finding& finding) {
    constexpr std::array<std::string_view, 5> kStages{"allocated", "captured", "freed", "reused", "launched"};
    Json explanation = Json::array(), related = Json::array(), life = Json::array();
    for (const std::string& line : explanation_of(finding, report_)) explanation.push_back(terminal_safe(line));
    for (const analyzers::Detail& detail : finding.details) {
      if (const Json place = call(detail.call); !place.is_null()) related.push_back(place);
    }
    for (const analyzers::LifeEvent& event : finding.life)
      life.push_back({{"stage", kStages.at(static_cast<std::size_t>(event.stage))}, {"call", call(event.call)}});
    return {{"rule", finding.rule->id},
            {"level", name_of(finding.level)},
            {"message", terminal_safe(finding.message)},
            {"label", terminal_safe(finding.label)},
            {"place", terminal_safe(to_string(place_of(finding, report_.sources)))},
            {"call", call(finding.call)},
            {"explanation", explanation},
            {"related", related},
            {"life", life},
            {"shown", shown_in_[&finding]}};
  }

  const Report& report_;
  Table texts_, calls_;
  std::unordered_map<const Finding*, Json> shown_in_;
  std::size_t listed_nodes_ = 0;
  bool omits_nodes_ = false;
};

}  // namespace

std::string to_html(const Report& report) {
  const std::string data = Page(report).data().dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
  std::string page(kPageBeforeData);
  // With no "<" in it, nothing in the data can end its script element.
  for (const char letter : text::without_runner_commands(data, "\\u005b"))
    letter == '<' ? page += "\\u003c" : page += letter;
  return page.append(kPageAfterData);
}

}  // namespace graphlint::report
