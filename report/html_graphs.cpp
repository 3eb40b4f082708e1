#include "report/html_graphs.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analyzers/describe.h"
#include "report/escape.h"
#include "report/html_pictures.h"
#include "report/wording.h"

namespace graphlint::report {
namespace {

using analyzers::count_of;
using analyzers::Finding;

constexpr std::size_t kMostMenuGraphs = 1'000, kMostPageNodes = 100'000, kMostNodeDetails = 24;

class GraphsOfPage {
 public:
  GraphsOfPage(const Report& report, PageTables& tables) : analysis_(report.analysis), tables_(tables) {
    for (dot::Subject& subject : dot::subjects_of(analysis_)) {
      if (++subjects_ <= kMostMenuGraphs) entries_.push_back({std::move(subject)});
    }
    for (const model::ProcessFacts& process : analysis_.processes) processes_.insert(process.name);
  }

  PageGraphs take() {
    draw();
    Json graphs = Json::array();
    for (Entry& entry : entries_) graphs.push_back(json_of(entry, graphs.size()));
    return {std::move(graphs), std::move(pictures_.rows), std::move(shown_in_), omissions()};
  }

 private:
  struct Entry {
    dot::Subject subject;
    PagePictures::Drawn whole{};
    std::set<std::size_t> needed_nodes{};  // listed even when the page has no room for the rest
  };

  // The most useful first, since the room may run out.
  void draw() {
    for (Entry& entry : entries_) {
      if (!entry.subject.findings.empty()) draw_whole(entry);
    }
    for (Entry& entry : entries_) {
      if (entry.subject.findings.size() > 1 && entry.whole.position) draw_each_finding(entry);
    }
    for (Entry& entry : entries_) {
      if (entry.subject.findings.empty()) draw_whole(entry);
    }
  }

  void draw_whole(Entry& entry) {
    entry.whole = pictures_.draw(entry.subject);
    entry.needed_nodes.merge(entry.whole.leading_nodes);
  }

  // The picture of a whole graph opens only its first few findings, and has the buffers of only those.
  void draw_each_finding(Entry& entry) {
    for (const Finding* finding : entry.subject.findings) {
      PagePictures::Drawn drawn = pictures_.draw({entry.subject.graph, entry.subject.record, {finding}});
      entry.needed_nodes.merge(drawn.leading_nodes);
      if (drawn.position) own_pictures_[finding] = *drawn.position;
      findings_without_picture_ += drawn.position ? 0 : 1;
    }
  }

  void place_findings(Entry& entry, std::size_t position, const analyzers::NodeNumbers& numbers) {
    for (const Finding* finding : entry.subject.findings) {
      std::vector<model::NodeId> marked = finding->picture.nodes;
      for (const auto& [from, to] : finding->picture.missing_edges) marked.insert(marked.end(), {from, to});
      Json nodes = Json::array();
      std::set<model::NodeId> seen;
      for (const model::NodeId id : marked) {
        if (numbers.contains(id) && seen.insert(id).second) nodes.push_back(numbers.at(id));
      }
      if (!nodes.empty()) entry.needed_nodes.insert(nodes.front().get<std::size_t>());
      const auto own = own_pictures_.find(finding);
      shown_in_[finding] = {
          {"graph", position}, {"nodes", nodes}, {"picture", own != own_pictures_.end() ? Json(own->second) : Json()}};
    }
  }

  Json nodes_of(const Entry& entry, const dot::Captions& captions) {
    Json nodes = Json::array();
    model::for_each_node(*entry.subject.graph, [&](const model::Node& node) {
      const std::size_t number = captions.numbers().at(node.id);
      if (++nodes_ > kMostPageNodes && !entry.needed_nodes.contains(number)) return;
      Json details = Json::array();
      for (const std::string& detail : captions.details(node)) {
        if (details.size() < kMostNodeDetails) details.push_back(tables_.text(detail));
      }
      nodes.push_back({{"number", number},
                       {"name", tables_.text(captions.name(node))},
                       {"details", details},
                       {"call", tables_.call(node.action->call)}});
    });
    return nodes;
  }

  // Empty where it would tell no graph from another.
  [[nodiscard]] std::string process_of(const model::GraphInfo& info) const {
    const bool tells = info.process.kind == model::ProcessName::Kind::kRank || processes_.size() > 1;
    return tells ? info.process.text() : "";
  }

  // What tells graphs apart comes first, since a narrow menu cuts the end off.
  [[nodiscard]] std::string menu_name_of(const dot::Subject& subject, std::size_t nodes) const {
    const model::GraphInfo& info = *subject.graph->info;
    std::vector<std::string> parts{analyzers::name_of(info), process_of(info)};
    if (info.made.location() != nullptr) parts.push_back(analyzers::where(info.made));
    const bool has_several_inputs = analysis_.runs.size() > 1 || info.origin == model::GraphInfo::Origin::kDump;
    if (has_several_inputs && !subject.findings.empty())
      parts.push_back(trace::Path(subject.findings.front()->input).filename().string());
    parts.push_back(count_of(nodes, "node"));
    if (!subject.findings.empty()) parts.push_back(count_of(subject.findings.size(), "finding"));
    std::erase(parts, "");
    return join(parts, " · ");
  }

  // "3", or "3-rank-1"
  [[nodiscard]] std::string link_id_of(const model::GraphInfo& info) const {
    const std::string process = process_of(info);
    std::string id = fmt::format("{}{}{}", info.number, process.empty() ? "" : " ", process);
    std::ranges::replace(id, ' ', '-');
    return id;
  }

  Json json_of(Entry& entry, std::size_t position) {
    const model::Graph& graph = *entry.subject.graph;
    const dot::Captions captions(graph, analyzers::number_nodes(graph));
    place_findings(entry, position, captions.numbers());
    const std::string why_not =
        fmt::format("This graph is not drawn: {}. Try `{}`.", entry.whole.why_not, dot::command_to_draw_one(analysis_));
    return {{"id", ids_.from(terminal_safe(link_id_of(*graph.info)))},
            {"name", names_.from(terminal_safe(menu_name_of(entry.subject, captions.numbers().size())))},
            {"call", tables_.call(graph.info->made)},
            {"picture", entry.whole.position ? Json(*entry.whole.position) : Json()},
            {"why_not_drawn", entry.whole.position ? Json() : Json(terminal_safe(why_not))},
            {"size", captions.numbers().size()},
            {"nodes", nodes_of(entry, captions)}};
  }

  [[nodiscard]] std::vector<std::string> omissions() const {
    std::vector<std::string> omissions;
    if (graphs_drawn() < subjects_)
      omissions.push_back(fmt::format("this page draws {} of {} graphs; `{}` draws any other", graphs_drawn(),
                                      subjects_, dot::command_to_draw_one(analysis_)));
    if (subjects_ > kMostMenuGraphs)
      omissions.push_back(fmt::format("only the first {} graphs are listed and searched here", kMostMenuGraphs));
    if (findings_without_picture_ != 0)
      omissions.push_back(fmt::format("shown in the picture of a whole graph, for lack of room: {}",
                                      count_of(findings_without_picture_, "finding")));
    if (analysis_.equal_graphs != 0)
      omissions.push_back("left out for being like those of an earlier process: " +
                          count_of(analysis_.equal_graphs, "graph"));
    if (nodes_ > kMostPageNodes)
      omissions.push_back(fmt::format(
          "past the first {} nodes, folded nodes are not listed or searched here; `graphlint dot --around` finds them",
          kMostPageNodes));
    return omissions;
  }

  [[nodiscard]] std::size_t graphs_drawn() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(entries_, [](const Entry& entry) { return entry.whole.position.has_value(); }));
  }

  const analyzers::Analysis& analysis_;
  PageTables& tables_;
  std::vector<Entry> entries_;
  std::set<model::ProcessName> processes_;
  PagePictures pictures_;
  std::unordered_map<const Finding*, std::size_t> own_pictures_;
  std::unordered_map<const Finding*, Json> shown_in_;
  DistinctNames ids_{"."}, names_{" · no. "};
  std::size_t subjects_ = 0, nodes_ = 0, findings_without_picture_ = 0;
};

}  // namespace

PageGraphs page_graphs_of(const Report& report, PageTables& tables) { return GraphsOfPage(report, tables).take(); }

}  // namespace graphlint::report
