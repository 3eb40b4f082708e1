#include "dot/draw.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analyzers/describe.h"

namespace graphlint::dot {
namespace {

using analyzers::count_of;
using analyzers::Finding;
using analyzers::where;
using Tone = Line::Tone;

constexpr std::size_t kMostFindings = 6, kMostAsides = 3, kFocusPerFinding = 3;

std::string tag_of(const Finding& finding) {
  return fmt::format("{}[{}]", analyzers::name_of(finding.level), finding.rule->id);
}

std::size_t size_of(const model::Graph& graph) {
  std::size_t size = 0;
  model::for_each_node(graph, [&size](const model::Node& /*node*/) { ++size; });
  return size;
}

bool has_failed(const Subject& subject) { return subject.record != nullptr && subject.record->capture_failed; }

std::string facts_of(const Subject& subject) {
  const model::GraphInfo& info = *subject.graph->info;
  using Origin = model::GraphInfo::Origin;
  std::string facts = fmt::format("{}: {}", analyzers::name_of(info), count_of(size_of(*subject.graph), "node"));
  if (info.origin == Origin::kDump) return facts + ", from a dump";
  if (info.made.location() != nullptr) {
    const char* verb = info.origin == Origin::kCaptured ? "captured"
                       : info.origin == Origin::kCloned ? "cloned"
                                                        : "built";
    facts += fmt::format(", {} at {}", verb, where(info.made));
  }
  if (has_failed(subject)) return facts + "; the capture failed, and is drawn as far as it got";
  return facts + (info.launches == 0 ? ", never launched" : ", launched " + analyzers::times(info.launches));
}

std::string arrow_label(const model::Node& node, const model::Use& use) {
  const std::string_view argument = analyzers::argument_name(node.worker(), use);
  return fmt::format("{}{}{}", analyzers::verb_of(use), argument.empty() ? "" : " as ", argument);
}

// Writes one finding after another into a scene.
class Marker {
 public:
  Marker(Scene& scene, bool capture_failed) : scene_(scene), capture_failed_(capture_failed) {}

  void add(const Finding& finding) {
    const std::string tag = tag_of(finding);
    std::size_t focused = 0;
    const auto mark = [&](model::NodeId id) {
      if (!has(id)) return;
      Scene::Mark& known = scene_.marks.try_emplace(id, Scene::Mark{Look::kFaulty}).first->second;
      if (std::ranges::count(known.lines, tag, &Line::text) != 0) return;
      known.lines.push_back({tag, Tone::kAlarm});
      if (++focused <= kFocusPerFinding) scene_.focus.push_back(id);
    };
    for (const NodePair& edge : finding.picture.missing_edges) {
      if (!has(edge.first) || !has(edge.second)) continue;
      if (scene_.missing_edges.size() < kMostFindings) scene_.missing_edges.push_back(edge);
      mark(edge.first);
      mark(edge.second);
    }
    for (const model::NodeId id : finding.picture.nodes) mark(id);
    scene_.errors.insert(finding.picture.errors.begin(), finding.picture.errors.end());
    for (const std::uint64_t buffer : finding.picture.stale_buffers) add_stale_buffer(finding, buffer);
    for (const model::Worker& worker : finding.picture.outside_work) add_outside_work(finding, worker);
    add_breaking_call(finding.picture.breaking_call);
  }

  void add_breaking_call(const model::Call& call) {
    if (call.serial == 0 || std::exchange(is_broken_, true)) return;
    const std::string name = call.name();
    scene_.asides.push_back(
        {{Look::kBreakingCall,
          {{name.empty() ? "a call" : name, Tone::kTitle},
           {(capture_failed_ ? "broke the capture at " : "failed at ") + where(call), Tone::kAlarm}}}});
  }

 private:
  [[nodiscard]] bool has(model::NodeId id) const { return scene_.captions.numbers().contains(id); }

  void add_stale_buffer(const Finding& finding, std::uint64_t number) {
    if (buffers_.size() >= kMostAsides || !buffers_.insert(number).second) return;
    Scene::Aside aside{{Look::kStaleBuffer}};
    model::for_each_use(*scene_.graph, [&](const model::Node& node, const model::Use& use) {
      if (!use.allocation || use.allocation->number != number) return;
      if (aside.arrows.empty()) aside.box.lines = story_of(use, finding);
      if (scene_.marks.contains(node.id) || finding.picture.nodes.empty())
        aside.arrows.emplace_back(node.id, arrow_label(node, use));
    });
    if (!aside.box.lines.empty()) scene_.asides.push_back(std::move(aside));
  }

  [[nodiscard]] std::vector<Line> story_of(const model::Use& use, const Finding& finding) const {
    using Stage = analyzers::LifeEvent::Stage;
    const model::Allocation& buffer = *use.allocation;
    std::vector<Line> lines{
        {fmt::format("{}: {}", scene_.captions.name(buffer), analyzers::describe(buffer)), Tone::kTitle}};
    if (buffer.layout != nullptr && !buffer.name.empty()) {  // boxes call it by that name
      lines = {{buffer.name, Tone::kTitle}, {buffer.layout->text()}};
      if (buffer.made.location() != nullptr) lines.back().text += ", allocated at " + where(buffer.made);
    }
    // A finding's life is that of the buffer that anchors it.
    const bool is_told = !finding.life.empty() && finding.anchor.serial == buffer.made.serial;
    if (!is_told) {
      if (const auto loss = model::loss_of(use)) lines.push_back({"freed at " + where(loss->call), Tone::kAlarm});
      return lines;
    }
    for (const analyzers::LifeEvent& event : finding.life) {
      if (event.call.location() == nullptr) continue;
      if (event.stage == Stage::kFreed) lines.push_back({"freed at " + where(event.call), Tone::kAlarm});
      if (event.stage == Stage::kReused) lines.push_back({"address reused at " + where(event.call)});
      if (event.stage == Stage::kLaunched) lines.push_back({"graph launched at " + where(event.call)});
    }
    return lines;
  }

  void add_outside_work(const Finding& finding, const model::Worker& worker) {
    if (++outside_work_ > kMostAsides) return;
    const bool is_race = !finding.picture.nodes.empty() && has(finding.picture.nodes.front());
    Scene::Aside aside{{Look::kOutsideWork, {{analyzers::describe(worker), Tone::kTitle}}}};
    if (worker.call.location() != nullptr) aside.box.lines.push_back({where(worker.call)});
    aside.box.lines.push_back({is_race ? "runs outside this graph" : "ran at once, and is in no replay", Tone::kAlarm});
    if (worker.kernel != nullptr) aside.box.tooltip = worker.kernel->full_name;
    if (is_race) aside.arrows.emplace_back(finding.picture.nodes.front(), "conflicts with");
    scene_.asides.push_back(std::move(aside));
  }

  Scene& scene_;
  bool capture_failed_;
  std::set<std::uint64_t> buffers_;
  std::size_t outside_work_ = 0;
  bool is_broken_ = false;
};

std::vector<Subject> pick_by_default(std::vector<Subject> subjects) {
  constexpr std::size_t kMostGraphs = 4, kFewNodes = 40;
  if (!subjects.front().findings.empty()) {
    std::erase_if(subjects, [](const Subject& subject) { return subject.findings.empty(); });
    subjects.resize(std::min(subjects.size(), kMostGraphs));
    return subjects;
  }
  std::vector<std::size_t> sizes;
  std::size_t total = 0;
  for (const Subject& subject : subjects) total += sizes.emplace_back(size_of(*subject.graph));
  if (subjects.size() <= kMostGraphs && total <= kFewNodes) return subjects;
  return {subjects[static_cast<std::size_t>(std::ranges::max_element(sizes) - sizes.begin())]};
}

}  // namespace

std::vector<Subject> subjects_of(const analyzers::Analysis& analysis) {
  std::unordered_map<const model::GraphInfo*, const analyzers::GraphRecord*> records;
  for (const analyzers::GraphRecord& record : analysis.graphs) records[record.graph->info.get()] = &record;
  std::vector<const Finding*> findings;
  for (const Finding& finding : analysis.findings) {
    if (finding.picture.graph && finding.picture.graph->info) findings.push_back(&finding);
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::level);

  struct Latest {
    std::size_t subject = 0;
    analyzers::NodeNumbers nodes;
  };
  std::unordered_map<const model::GraphInfo*, Latest> latest;
  std::vector<Subject> subjects;
  for (const Finding* finding : findings) {
    const auto& graph = finding->picture.graph;
    const auto [entry, is_new] = latest.try_emplace(graph->info.get());
    Latest& known = entry->second;
    if (is_new ||
        !std::ranges::all_of(finding->picture.nodes, [&known](model::NodeId id) { return known.nodes.contains(id); })) {
      known = {subjects.size(), analyzers::number_nodes(*graph)};
      subjects.push_back({graph, records[graph->info.get()]});
    }
    subjects[known.subject].findings.push_back(finding);
  }
  for (const analyzers::GraphRecord& record : analysis.graphs) {
    if (!latest.contains(record.graph->info.get())) subjects.push_back({record.graph, &record});
  }
  return subjects;
}

Scene scene_of(const Subject& subject) {
  Scene scene{subject.graph, Captions(*subject.graph, analyzers::number_nodes(*subject.graph)),
              analyzers::name_of(*subject.graph->info)};
  Marker marker(scene, has_failed(subject));
  for (std::size_t at = 0; at < subject.findings.size(); ++at) {
    const Finding& finding = *subject.findings[at];
    marker.add(finding);
    if (at >= kMostFindings) continue;
    scene.heading.push_back({fmt::format("{}: {}", tag_of(finding), finding.message), Tone::kAlarm});
    if (finding.call.location() != nullptr)
      scene.heading.push_back(
          {where(finding.call) + (finding.label.empty() ? "" : ": " + finding.label), Tone::kPlain});
  }
  if (subject.findings.size() > kMostFindings)
    scene.heading.push_back({"and " + count_of(subject.findings.size() - kMostFindings, "more finding"), Tone::kAlarm});
  scene.heading.push_back({facts_of(subject), subject.findings.empty() ? Tone::kTitle : Tone::kQuiet});
  if (subject.record != nullptr) marker.add_breaking_call(subject.record->breaking_call);
  return scene;
}

std::string_view command_to_draw_one(const analyzers::Analysis& analysis) {
  std::set<std::uint32_t> numbers;
  for (const analyzers::GraphRecord& record : analysis.graphs) numbers.insert(record.graph->info->number);
  return numbers.size() < analysis.graphs.size() ? "graphlint dot --from FILE --graph N" : "graphlint dot --graph N";
}

Drawing draw(const analyzers::Analysis& analysis, std::optional<std::uint32_t> graph, const View& view) {
  std::vector<Subject> subjects = subjects_of(analysis);
  const auto count_graphs = [&subjects] {
    std::set<const model::GraphInfo*> graphs;
    for (const Subject& subject : subjects) graphs.insert(subject.graph->info.get());
    return graphs.size();
  };
  const std::size_t total = count_graphs();
  if (graph) {
    std::erase_if(subjects, [graph](const Subject& subject) { return subject.graph->info->number != *graph; });
  } else if (subjects.empty()) {
    return {compose({}, {}, "There are no graphs to draw.")};
  } else {
    subjects = pick_by_default(std::move(subjects));
  }
  Drawing drawing;
  if (!graph && count_graphs() < total) {
    drawing.left_out = fmt::format("Drew {} of {} graphs. `graphlint graphs` lists them, and `{}` picks one.",
                                   count_graphs(), total, command_to_draw_one(analysis));
  }
  std::vector<Scene> scenes;
  scenes.reserve(subjects.size());
  for (const Subject& subject : subjects) scenes.push_back(scene_of(subject));
  drawing.diagram = compose(scenes, view, drawing.left_out);
  return drawing;
}

}  // namespace graphlint::dot
