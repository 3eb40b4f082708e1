#include "dot/draw_diff.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/describe.h"

namespace graphlint::dot {
namespace {

using model::Graph;
using model::Node;
using model::NodeId;
using Tone = Line::Tone;

// Builds one graph that has the nodes and edges of both. Its nodes get new ids, since two runs use the same ones.
class Overlay {
 public:
  explicit Overlay(const analyzers::GraphDiff& diff) : diff_(diff) {
    for (const auto& [before, after] : diff.partners) origins_.emplace(after, before);
    for (const analyzers::EdgeDifference& edge : diff.edges) {
      if (!edge.added) removed_edges_.emplace(edge.to, edge.from);
    }
  }

  std::shared_ptr<Graph> merge(const Graph* before, const Graph* after) {
    auto merged = std::make_shared<Graph>();
    std::unordered_map<const Node*, std::size_t> index_of_old;
    for (const Node& node : nodes_of(after)) {
      const auto origin = origins_.find(&node);
      const Node* old = origin != origins_.end() ? origin->second : nullptr;
      index_of_old[old] = merged->nodes.size();
      merged->nodes.push_back(merge(old, &node));
    }
    for (const Node& node : nodes_of(before)) {
      if (index_of_old.emplace(&node, merged->nodes.size()).second) merged->nodes.push_back(merge(&node, nullptr));
    }
    for (const Node& node : nodes_of(before)) {
      for (auto [edge, end] = removed_edges_.equal_range(&node); edge != end; ++edge)
        merged->nodes[index_of_old.at(&node)].dependencies.push_back({index_of_old.at(edge->second)});
    }
    return merged;
  }

  std::unordered_map<const Node*, NodeId> old_ids, new_ids;
  analyzers::NodeNumbers numbers;

 private:
  static std::span<const Node> nodes_of(const Graph* graph) {
    return graph != nullptr ? graph->nodes : std::span<const Node>();
  }

  Node merge(const Node* before, const Node* after) {
    Node node =
        after != nullptr ? *after : Node{.id = before->id, .action = before->action, .enabled = before->enabled};
    const std::size_t number = (after != nullptr ? diff_.after : diff_.before).numbers.at(node.id);
    node.id = old_ids[before] = new_ids[after] = NodeId{numbers.size() + 1};
    numbers.emplace(node.id, number);
    const auto inner = [](const Node* owner, std::size_t at) {
      return owner != nullptr && at < owner->graphs.size() ? owner->graphs[at].get() : nullptr;
    };
    node.graphs.clear();
    for (std::size_t at = 0; inner(before, at) != nullptr || inner(after, at) != nullptr; ++at)
      node.graphs.push_back(merge(inner(before, at), inner(after, at)));
    return node;
  }

  const analyzers::GraphDiff& diff_;
  std::unordered_map<const Node*, const Node*> origins_;
  std::multimap<const Node*, const Node*> removed_edges_;  // from head to tail
};

Scene::Mark mark_of(const analyzers::NodeDifference& node) {
  constexpr std::size_t kMostChanges = 3;
  if (node.before == nullptr) return {Look::kAdded, {{"+ added", Tone::kTitle}}};
  if (node.after == nullptr) return {Look::kRemoved, {{"- removed", Tone::kAlarm}}};
  Scene::Mark mark{Look::kChanged};
  for (const analyzers::Change& change : std::span(node.changes).first(std::min(node.changes.size(), kMostChanges)))
    mark.lines.push_back({fmt::format("{}: {} → {}", change.what, change.before, change.after), Tone::kAlarm});
  if (node.changes.size() > kMostChanges)
    mark.lines.push_back(
        {"and " + analyzers::count_of(node.changes.size() - kMostChanges, "more change"), Tone::kAlarm});
  return mark;
}

}  // namespace

Scene scene_of(const analyzers::GraphDiff& diff, const std::string& title) {
  Overlay overlay(diff);
  const std::shared_ptr<Graph> graph = overlay.merge(diff.before.graph.get(), diff.after.graph.get());
  Scene scene{graph,
              Captions(*graph, std::move(overlay.numbers)),
              "both graphs",
              {{title, Tone::kTitle}, {summary_of(diff), Tone::kPlain}, {update_verdict_of(diff), Tone::kPlain}}};
  std::vector<NodeId> changed;
  for (const analyzers::NodeDifference& node : diff.nodes) {
    const NodeId id = node.after != nullptr ? overlay.new_ids.at(node.after) : overlay.old_ids.at(node.before);
    scene.marks.emplace(id, mark_of(node));
    (node.changes.empty() ? scene.focus : changed).push_back(id);
  }
  for (const analyzers::EdgeDifference& edge : diff.edges) {
    const auto& ids = edge.added ? overlay.new_ids : overlay.old_ids;
    scene.edge_looks[{ids.at(edge.from), ids.at(edge.to)}] = edge.added ? LinkLook::kAdded : LinkLook::kRemoved;
    scene.focus.insert(scene.focus.end(), {ids.at(edge.from), ids.at(edge.to)});
  }
  scene.focus.insert(scene.focus.end(), changed.begin(), changed.end());
  return scene;
}

}  // namespace graphlint::dot
