#include "dot/scene.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "analyzers/describe.h"
#include "dot/around.h"
#include "dot/fit.h"
#include "dot/picture_size.h"
#include "trace/error.h"

namespace graphlint::dot {
namespace {

using model::Node;
using model::NodeId;
using Boxes = std::vector<std::size_t>;

constexpr std::size_t kBoxBudget = 80, kSmallScene = 10, kLargestFrame = 500, kMostFocus = 12, kMostSpacers = 8;

// 1,600 pixels are 1,200 points. The rest is for the legend, the footnote and the error of the estimate.
constexpr Size kRoom{1160, 980};

std::string body_label(const Node& owner, std::size_t index) {
  switch (static_cast<events::ConditionalKind>(owner.action->value)) {
    case events::ConditionalKind::kWhile:
      return "loop body";
    case events::ConditionalKind::kSwitch:
      return fmt::format("case {}", index);
    default:
      return index == 0 ? "then" : "else";
  }
}

void add_spacers(Diagram& diagram, const Boxes& above, std::size_t below) {
  for (const std::size_t box : std::span(above).last(std::min(above.size(), kMostSpacers)))
    diagram.links.push_back({box, below, LinkLook::kSpacer});
}

std::size_t add_box(Diagram& diagram, Box box) {
  diagram.boxes.push_back(std::move(box));
  return diagram.boxes.size() - 1;
}

ClusterIndex add_cluster(Diagram& diagram, std::string label, ClusterIndex parent) {
  diagram.clusters.push_back({std::move(label), parent});
  return diagram.clusters.size() - 1;
}

// The nodes that get boxes of their own, with those whose graphs they lie in.
struct Focus {
  Focus(const model::Graph& graph, std::span<const NodeId> wanted) : nodes(wanted.begin(), wanted.end()) {
    add_owners(graph);
  }

  std::unordered_set<NodeId> nodes;
  std::unordered_set<const model::Graph*> graphs;

 private:
  bool add_owners(const model::Graph& graph) {
    bool has_focus = false;
    for (const Node& node : graph.nodes) {
      for (const auto& inner : node.graphs) {
        if (!add_owners(*inner)) continue;
        nodes.insert(node.id);
        graphs.insert(inner.get());
      }
      has_focus |= nodes.contains(node.id);
    }
    return has_focus;
  }
};

class Composer {
 public:
  Composer(Diagram& diagram, const Scene& scene, const View& view, std::span<const NodeId> focus)
      : diagram_(diagram),
        scene_(scene),
        view_(view),
        first_box_(diagram.boxes.size()),
        radius_(!view.around.empty()                               ? view.radius
                : std::set(focus.begin(), focus.end()).size() <= 2 ? 2
                                                                   : 1),
        focus_(*scene.graph, focus) {}

  // Returns the lowest boxes, for the next scene to go under. `outlined` is the graph, if it is already folded.
  Boxes add_under(const Boxes& above, const Folded* outlined) {
    const std::size_t heading = add_box(diagram_, {Look::kHeading, scene_.heading});
    add_spacers(diagram_, above, heading);
    const bool is_small = scene_.captions.numbers().size() <= kSmallScene && view_.around.empty();
    // A frame around thousands of rows makes the layout many times slower, and one around columns reverses them.
    const bool has_columns = outlined != nullptr && outlined->has_columns();
    const bool is_framed = !has_columns && (!view_.full || scene_.captions.numbers().size() <= kLargestFrame);
    const ClusterIndex frame = is_framed ? add_cluster(diagram_, scene_.label, {}) : ClusterIndex();
    const std::size_t budget = focus_.nodes.empty() || is_small ? kBoxBudget : 0;
    Ends ends = outlined != nullptr ? add_pieces(*scene_.graph, *outlined, frame, std::min(budget, kSmallScene))
                                    : add_graph(*scene_.graph, frame, budget);
    ends.first.resize(std::min(ends.first.size(), kMostSpacers));
    for (const std::size_t box : ends.first) add_spacers(diagram_, {heading}, box);
    std::set<std::pair<std::size_t, std::size_t>> drawn;
    for (const auto& [from, to] : scene_.missing_edges) {
      const Link link{box_of_.at(from), box_of_.at(to), LinkLook::kMissing, "missing edge"};
      if (link.from != link.to && drawn.emplace(link.from, link.to).second) diagram_.links.push_back(link);
    }
    for (const Scene::Aside& aside : scene_.asides) add_aside(aside, heading, ends.last);
    return ends.last;
  }

 private:
  struct Ends {
    Boxes first, last;
  };

  // A node with graphs inside is entered at its own box, and left from the bottom of its cluster.
  struct Placed {
    std::size_t entry = 0, exit = 0;
    ClusterIndex cluster{};
    std::size_t column = 0;
  };

  Ends add_graph(const model::Graph& graph, ClusterIndex cluster, std::size_t budget) {
    if (graph.nodes.empty()) {
      const std::size_t box = add_box(diagram_, {Look::kHeading, {{"no nodes"}}, {}, cluster});
      return {{box}, {box}};
    }
    const Folding folding{focus_.nodes, scene_.missing_edges, budget, radius_, !view_.around.empty()};
    return add_pieces(graph, {view_.full ? unfolded(graph) : fold(graph, folding)}, cluster, budget);
  }

  Ends add_pieces(const model::Graph& graph, const Folded& folded, ClusterIndex outer, std::size_t budget) {
    const std::vector<Piece>& pieces = folded.pieces;
    const auto cluster_of = [outer, first = diagram_.clusters.size()](ClusterIndex frame) {
      return frame ? first + *frame : outer;
    };
    for (const Cluster& frame : folded.frames) add_cluster(diagram_, frame.label, cluster_of(frame.parent));
    std::size_t inner_graphs = 0;
    for (const Piece& piece : pieces)
      inner_graphs += piece.members.size() == 1 ? graph.nodes[piece.members[0]].graphs.size() : 0;
    std::vector<Placed> placed;
    placed.reserve(pieces.size());
    for (const Piece& piece : pieces) {
      const ClusterIndex cluster = cluster_of(piece.frame);
      placed.push_back(piece.members.size() == 1 ? add_node(graph.nodes[piece.members[0]], cluster,
                                                            budget / std::max<std::size_t>(inner_graphs, 1))
                                                 : add_fold(graph, piece, cluster));
      placed.back().column = piece.column;
    }
    return link(graph, piece_of_nodes(pieces, graph.nodes.size()), placed);
  }

  Ends link(const model::Graph& graph, const std::vector<std::size_t>& piece_of, const std::vector<Placed>& placed) {
    std::set<std::tuple<std::size_t, std::size_t, LinkLook>> drawn;
    std::vector<bool> is_entered(placed.size()), is_left(placed.size());
    for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
      for (const auto dependency : graph.nodes[index].dependencies) {
        const std::size_t from = piece_of[dependency.index], to = piece_of[index];
        const auto special = scene_.edge_looks.find({graph.nodes[dependency.index].id, graph.nodes[index].id});
        const LinkLook look = special != scene_.edge_looks.end() ? special->second
                              : dependency.programmatic          ? LinkLook::kProgrammatic
                                                                 : LinkLook::kDependency;
        if (from == to || !drawn.emplace(from, to, look).second) continue;
        const bool climbs = placed[from].column != placed[to].column;
        if (!climbs) is_left[from] = is_entered[to] = true;
        const char* label = look == LinkLook::kAdded          ? "added"
                            : look == LinkLook::kRemoved      ? "removed"
                            : look == LinkLook::kProgrammatic ? "programmatic"
                                                              : "";
        diagram_.links.push_back({placed[from].exit, placed[to].entry, look, label, placed[from].cluster, climbs});
      }
    }
    Ends ends;
    for (std::size_t at = 0; at < placed.size(); ++at) {
      if (!is_entered[at] || at == 0) ends.first.push_back(placed[at].entry);
      if (!is_left[at] || at + 1 == placed.size()) ends.last.push_back(placed[at].exit);
    }
    return ends;
  }

  void claim(const Node& node, std::size_t box) {
    diagram_.boxes[box].nodes.push_back(&node);
    box_of_[node.id] = box;
  }

  void claim_all(const model::Graph& graph, std::size_t box) {
    model::for_each_node(graph, [&](const Node& node) { claim(node, box); });
  }

  Placed add_node(const Node& node, ClusterIndex cluster, std::size_t inner_budget) {
    const Look look = !node.enabled                    ? Look::kDisabled
                      : node.action->kernel != nullptr ? Look::kKernel
                                                       : Look::kOtherNode;
    Box box{look, scene_.captions.summary(node), {}, cluster};
    for (const std::string& detail : scene_.captions.details(node))
      box.tooltip += (box.tooltip.empty() ? "" : "\n") + detail;
    if (const auto mark = scene_.marks.find(node.id); mark != scene_.marks.end()) {
      box.look = mark->second.look;
      box.lines.insert(box.lines.end(), mark->second.lines.begin(), mark->second.lines.end());
    }
    if (const auto error = scene_.errors.find(node.id); error != scene_.errors.end())
      box.lines.push_back({"differs by " + analyzers::percent(error->second), Line::Tone::kPlain});
    const std::size_t index = add_box(diagram_, std::move(box));
    claim(node, index);
    Placed placed{index, index};
    add_inner_graphs(node, placed, inner_budget);
    return placed;
  }

  void add_inner_graphs(const Node& node, Placed& placed, std::size_t budget) {
    constexpr std::size_t kMostBodies = 5;
    std::size_t hidden = 0;
    for (std::size_t at = 0; at < node.graphs.size(); ++at) {
      const model::Graph& inner = *node.graphs[at];
      const bool has_room = at < kMostBodies && diagram_.boxes.size() - first_box_ < 2 * kBoxBudget;
      if (!view_.full && !has_room && !focus_.graphs.contains(&inner)) {
        ++hidden;
        claim_all(inner, placed.entry);
        continue;
      }
      if (!placed.cluster)
        placed.cluster = diagram_.boxes[placed.entry].cluster =
            add_cluster(diagram_, "", diagram_.boxes[placed.entry].cluster);
      const bool is_body = node.action->kind == model::NodeKind::kConditional;
      const Ends ends = add_graph(
          inner, is_body ? add_cluster(diagram_, body_label(node, at), placed.cluster) : placed.cluster, budget);
      for (const std::size_t first : ends.first) diagram_.links.push_back({placed.entry, first, LinkLook::kEnters});
      placed.exit = ends.last.back();
    }
    if (hidden != 0)
      diagram_.boxes[placed.entry].lines.push_back({analyzers::count_of(hidden, "folded graph") + " inside"});
  }

  Placed add_fold(const model::Graph& graph, const Piece& piece, ClusterIndex cluster) {
    const std::size_t index = add_box(diagram_, {.look = Look::kFold, .cluster = cluster});
    for (const std::size_t member : piece.members) {
      claim(graph.nodes[member], index);
      for (const auto& inner : graph.nodes[member].graphs) claim_all(*inner, index);
    }
    Box& box = diagram_.boxes[index];
    std::vector<const Node*> pattern;
    if (box.nodes.size() == piece.members.size()) {
      for (const std::size_t member : piece.pattern) pattern.push_back(&graph.nodes[member]);
    }
    box.lines = piece.lines.empty() ? scene_.captions.summary(box.nodes, pattern) : piece.lines;
    box.tooltip = fmt::format("Open it with --around {}, or everything with --full",
                              scene_.captions.numbers().at(box.nodes.front()->id));
    float worst = 0;
    for (const Node* node : box.nodes)
      worst = std::max(worst, scene_.errors.contains(node->id) ? scene_.errors.at(node->id) : 0);
    if (worst != 0) box.lines.push_back({"differs by up to " + analyzers::percent(worst), Line::Tone::kPlain});
    const auto marked =
        std::ranges::count_if(box.nodes, [this](const Node* node) { return scene_.marks.contains(node->id); });
    if (marked != 0) {
      box.look = Look::kFaultyFold;
      box.lines.push_back(
          {analyzers::count_of(static_cast<std::uint64_t>(marked), "marked node") + " inside", Line::Tone::kAlarm});
    }
    return {index, index};
  }

  void add_aside(const Scene::Aside& aside, std::size_t heading, Boxes& last) {
    constexpr std::size_t kMostArrows = 4;
    const std::size_t index = add_box(diagram_, aside.box);
    if (aside.box.look == Look::kBreakingCall) {
      for (const std::size_t box : std::span(last).last(std::min(last.size(), kMostArrows)))
        diagram_.links.push_back({box, index, LinkLook::kFault});
      last = {index};
      return;
    }
    add_spacers(diagram_, {heading}, index);
    std::set<std::size_t> targets;
    for (const auto& [node, label] : aside.arrows) {
      if (targets.size() < kMostArrows && targets.insert(box_of_.at(node)).second)
        diagram_.links.push_back({index, box_of_.at(node), LinkLook::kFault, label});
    }
    if (targets.empty()) last.push_back(index);
  }

  Diagram& diagram_;
  const Scene& scene_;
  const View& view_;
  std::size_t first_box_, radius_;
  Focus focus_;
  std::unordered_map<NodeId, std::size_t> box_of_;
};

// Of a scene's focus, the first of each node, up to a limit.
std::vector<NodeId> foremost(const std::vector<NodeId>& focus) {
  std::vector<NodeId> nodes;
  for (const NodeId id : focus) {
    if (nodes.size() < kMostFocus && std::ranges::count(nodes, id) == 0) nodes.push_back(id);
  }
  return nodes;
}

// Nothing for a graph that is small, or whose nodes all come from one place. If the whole focus does not fit the room,
// its last nodes stay in folds, which say so.
std::optional<Folded> fold_by_outline(const Scene& scene, const View& view, std::span<const NodeId> focus, Size room) {
  constexpr std::size_t kMostBoxes = 120;
  const model::Graph& graph = *scene.graph;
  if (view.full || graph.nodes.size() <= kSmallGraph) return std::nullopt;
  const Places places(graph);
  if (!places.tell_nodes_apart()) return std::nullopt;
  const auto fits = [&](const Folded& folded) {
    Diagram trial;
    Composer(trial, scene, view, focus).add_under({}, &folded);
    if (trial.boxes.size() > kMostBoxes) return false;
    const Size size = estimated_size(trial);
    return size.width <= room.width && size.height <= room.height;
  };
  const std::size_t least_focus = scene.missing_edges.empty() ? 1 : 2;
  for (;; focus = focus.first(focus.size() * 3 / 4)) {
    const Focus kept(graph, focus);
    const bool is_asked_for = !view.around.empty();
    const OutlineFolder folder(graph, places, scene.captions,
                               {kept.nodes, scene.missing_edges, 0, is_asked_for ? view.radius : 0, is_asked_for});
    if (is_asked_for) return folder.fold(0, Columns::kOne);
    if (std::optional<Folded> folded = fullest_that_fits(folder, fits)) return folded;
    if (focus.size() <= least_focus) return folder.fold(0, Columns::kOne);
  }
}

// Returns its boxes, or `above` if no look needs explaining.
Boxes add_legend(Diagram& diagram, const Boxes& above) {
  static constexpr std::array<std::pair<Look, const char*>, 9> kMeanings{{
      {Look::kFaulty, "has a finding"},
      {Look::kStaleBuffer, "stale buffer"},
      {Look::kOutsideWork, "work outside the graph"},
      {Look::kBreakingCall, "call that failed"},
      {Look::kAdded, "added"},
      {Look::kRemoved, "removed"},
      {Look::kChanged, "changed"},
      {Look::kDisabled, "disabled"},
      {Look::kFold, "folded nodes"},
  }};
  std::set<Look> used;
  for (const Box& box : diagram.boxes) used.insert(box.look == Look::kFaultyFold ? Look::kFold : box.look);
  Boxes entries;
  ClusterIndex legend;
  const auto add_entry = [&](Look look, const char* meaning) {
    if (!legend) legend = add_cluster(diagram, "legend", {});
    entries.push_back(add_box(diagram, {look, {{meaning}}, {}, legend}));
    add_spacers(diagram, above, entries.back());
  };
  for (const auto& [look, meaning] : kMeanings) {
    if (used.contains(look)) add_entry(look, meaning);
  }
  if (std::ranges::count(diagram.links, LinkLook::kMissing, &Link::look) != 0)
    add_entry(Look::kHeading, "dotted arrow: an edge that is missing");
  return entries.empty() ? above : entries;
}

}  // namespace

Diagram compose(std::span<const Scene> scenes, const View& view, const std::string& footnote) {
  Diagram diagram;
  Boxes lowest;
  for (const Scene& scene : scenes) {
    const std::vector<NodeId> focus =
        view.around.empty() ? foremost(scene.focus) : nodes_around(*scene.graph, scene.captions, view.around);
    if (!view.around.empty() && focus.empty()) continue;
    const std::optional<Folded> outlined =
        fold_by_outline(scene, view, focus, {kRoom.width, kRoom.height / scenes.size()});
    lowest = Composer(diagram, scene, view, focus).add_under(lowest, outlined ? &*outlined : nullptr);
  }
  if (diagram.boxes.empty() && !view.around.empty()) {
    throw Error(
        fmt::format("no node matches --around {}: give a node's number, a file:line, a module, an operator, a tensor "
                    "or part of a kernel's name, and --graph for another graph",
                    view.around));
  }
  lowest = add_legend(diagram, lowest);
  if (!footnote.empty()) add_spacers(diagram, lowest, add_box(diagram, {Look::kHeading, {{footnote}}}));
  return diagram;
}

}  // namespace graphlint::dot
