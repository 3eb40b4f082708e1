// The page is a fixed template, style and script, plus one JSON document. The script only ever shows that document's
// strings as text.
#include "report/html.h"

#include <array>
#include <set>
#include <unordered_map>
#include <utility>

#include "report/escape.h"
#include "report/fingerprint.h"
#include "report/html_graphs.h"
#include "report/html_page.h"
#include "report/place.h"
#include "report/wording.h"
#include "text/printable.h"

namespace graphlint::report {
namespace {

using analyzers::Finding;

template <class Texts>
Json safe_texts(const Texts& texts) {
  Json safe = Json::array();
  for (const std::string& text : texts) safe.push_back(terminal_safe(text));
  return safe;
}

class Page {
 public:
  explicit Page(const Report& report)
      : report_(report), tables_(report.sources), graphs_(page_graphs_of(report, tables_)) {
    for (const Finding& finding : report.analysis.findings)
      ++uses_of_identity_[identities_[&finding] = identity_of(finding, report.sources).digest()];
  }

  Json take_data() {
    Json findings = Json::array(), notices = Json::array();
    for (const Finding& finding : report_.analysis.findings) findings.push_back(json_of(finding));
    std::vector<Notice> all_notices = notices_of(report_);
    for (const std::string& omission : graphs_.omissions) all_notices.push_back({analyzers::Level::kNote, omission});
    for (const Notice& notice : all_notices)
      notices.push_back({{"level", name_of(notice.level)}, {"text", terminal_safe(notice.text)}});
    return {{"summary", terminal_safe(summary_of(report_))},
            {"notices", std::move(notices)},
            {"findings", std::move(findings)},
            {"graphs", std::move(graphs_.graphs)},
            {"pictures", std::move(graphs_.pictures)},
            {"texts", std::move(tables_.texts)},
            {"calls", std::move(tables_.calls)}};
  }

 private:
  using Scopes = std::unordered_map<model::NodeId, const model::Scope*>;

  const Scopes& scopes_in(const model::Graph& graph) {
    const auto [entry, is_new] = scopes_.try_emplace(&graph);
    Scopes& scopes = entry->second;
    if (is_new)
      model::for_each_node(graph, [&scopes](const model::Node& node) { scopes[node.id] = node.action->scope; });
    return scopes;
  }

  // Of the nodes that it marks, and of the work outside the graph.
  std::set<std::string> modules_of(const analyzers::Picture& picture) {
    std::set<std::string> modules;
    const auto add = [&modules](const model::Scope* scope) {
      if (scope != nullptr && scope->module != nullptr && !scope->module->empty()) modules.insert(*scope->module);
    };
    for (const model::Worker& worker : picture.outside_work) add(worker.scope);
    if (!picture.graph) return modules;
    const Scopes& scopes = scopes_in(*picture.graph);
    for (const model::NodeId id : picture.nodes) {
      if (scopes.contains(id)) add(scopes.at(id));
    }
    return modules;
  }

  // Without the help and the tests, which have places of their own on the page.
  [[nodiscard]] std::vector<std::string> facts_of(Finding finding) const {
    finding.help.clear();
    finding.tests.clear();
    return explanation_of(finding, report_);
  }

  Json json_of(const Finding& finding) {
    constexpr std::array<std::string_view, 5> kStages{"allocated", "captured", "freed", "reused", "launched"};
    Json related = Json::array(), life = Json::array();
    for (const analyzers::Detail& detail : finding.details) {
      if (const Json call = tables_.call(detail.call); !call.is_null()) related.push_back(call);
    }
    for (const analyzers::LifeEvent& event : finding.life) {
      life.push_back(
          {{"stage", kStages.at(static_cast<std::size_t>(event.stage))}, {"call", tables_.call(event.call)}});
    }
    const Place place = place_of(finding, report_.sources);
    const std::string& identity = identities_.at(&finding);
    // By its identity, a link still leads to it in the report of a later run. The line tells equal ones apart.
    const std::string id = identity + (uses_of_identity_.at(identity) > 1 ? "." + std::to_string(place.line) : "");
    return {{"id", ids_.from(id)},
            {"rule", finding.rule->id},
            {"level", name_of(finding.level)},
            {"message", terminal_safe(finding.message)},
            {"label", terminal_safe(finding.label)},
            {"help", terminal_safe(finding.help)},
            {"place", terminal_safe(to_string(place))},
            {"file", terminal_safe(place.file.empty() ? place.module : place.file)},
            {"modules", safe_texts(modules_of(finding.picture))},
            {"tests", safe_texts(finding.tests)},
            {"call", tables_.call(finding.call)},
            {"explanation", safe_texts(facts_of(finding))},
            {"related", related},
            {"life", life},
            {"has_graph", finding.picture.graph != nullptr},
            {"shown", graphs_.shown_in[&finding]}};
  }

  const Report& report_;
  PageTables tables_;
  PageGraphs graphs_;
  std::unordered_map<const Finding*, std::string> identities_;
  std::unordered_map<std::string, std::size_t> uses_of_identity_;
  DistinctNames ids_{"."};
  std::unordered_map<const model::Graph*, Scopes> scopes_;
};

}  // namespace

std::string to_html(const Report& report) {
  const std::string data =
      Page(report).take_data().dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
  std::string page(kPageBeforeData);
  // With no "<" in it, nothing in the data can end its script element.
  for (const char letter : text::without_runner_commands(data, "\\u005b"))
    letter == '<' ? page += "\\u003c" : page += letter;
  return page.append(kPageAfterData);
}

}  // namespace graphlint::report
