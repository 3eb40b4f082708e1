// A fold is always a stretch of the running order, so folding makes no cycle.
#include "dot/fold.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "analyzers/node_order.h"
#include "dot/repeats.h"

namespace graphlint::dot {
namespace {

constexpr std::size_t kWidestRow = 4, kSmallestFold = 3;

using Indices = std::vector<std::size_t>;

// Sorts what follows either end of a missing edge apart from what does not. Sides only grow along an edge, so the
// order stays a running order.
void separate(const model::Graph& graph, Arrangement& arrangement, std::span<const NodePair> unordered) {
  constexpr std::size_t kMostPairs = 3;
  std::unordered_map<model::NodeId, unsigned> bits;
  for (const auto& [first, second] : unordered.first(std::min(unordered.size(), kMostPairs))) {
    for (const model::NodeId id : {first, second}) bits.emplace(id, 1U << bits.size());
  }
  arrangement.sides.resize(arrangement.order.size());
  for (const std::size_t index : arrangement.order) {
    if (const auto bit = bits.find(graph.nodes[index].id); bit != bits.end()) arrangement.sides[index] |= bit->second;
    for (const std::size_t next : arrangement.dependents[index]) arrangement.sides[next] |= arrangement.sides[index];
  }
  std::ranges::stable_sort(arrangement.order, {},
                           [&arrangement](std::size_t index) { return arrangement.sides[index]; });
}

std::vector<bool> neighbourhood(const model::Graph& graph, const Arrangement& arrangement, const Folding& folding) {
  const std::size_t most_neighbours = folding.may_be_wide ? 200 : 12;
  std::vector<bool> kept(graph.nodes.size());
  Indices ring;
  for (const std::size_t index : arrangement.order) {
    kept[index] = folding.focus.contains(graph.nodes[index].id);
    if (kept[index]) ring.push_back(index);
  }
  std::size_t neighbours = 0;
  for (std::size_t step = 0; step < folding.radius && !ring.empty(); ++step) {
    Indices next_ring;
    const auto keep = [&](std::size_t index) {
      if (kept[index] || ++neighbours > most_neighbours) return;
      kept[index] = true;
      next_ring.push_back(index);
    };
    for (const std::size_t index : ring) {
      for (const auto dependency : graph.nodes[index].dependencies) keep(dependency.index);
      for (const std::size_t next : arrangement.dependents[index]) keep(next);
    }
    ring = std::move(next_ring);
  }
  return kept;
}

void append(Piece& piece, const Piece& more) {
  piece.members.insert(piece.members.end(), more.members.begin(), more.members.end());
  piece.pattern.clear();
}

class Folder {
 public:
  Folder(const model::Graph& graph, const Folding& folding) : graph_(graph), arrangement_(arrange(graph, folding)) {
    std::map<std::pair<model::NodeKind, const model::Kernel*>, std::size_t> known;
    for (const model::Node& node : graph.nodes)
      signatures_.push_back(known.try_emplace({node.action->kind, node.action->kernel}, known.size()).first->second);
  }

  [[nodiscard]] std::vector<Piece> fold(const Folding& folding) const {
    const std::vector<bool> kept = neighbourhood(graph_, arrangement_, folding);
    const Indices& order = arrangement_.order;
    std::vector<Piece> pieces;
    for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end) {
      const auto belongs = [&](std::size_t at) {
        return !kept[order[at]] && arrangement_.sides[order[at]] == arrangement_.sides[order[begin]];
      };
      for (end = begin + 1; belongs(begin) && end < order.size() && belongs(end);) ++end;
      const std::size_t share = folding.budget * (end - begin) / order.size();
      std::ranges::move(fold_stretch(std::span(order).subspan(begin, end - begin), share), std::back_inserter(pieces));
    }
    return pieces;
  }

  [[nodiscard]] bool fits_a_screen(std::span<const Piece> pieces) const {
    const Indices piece_of = piece_of_nodes(pieces, graph_.nodes.size());
    Indices rows(pieces.size()), widths(pieces.size() + 1);
    std::set<std::pair<std::size_t, std::size_t>> links;
    for (std::size_t at = 0; at < pieces.size(); ++at) {
      for (const std::size_t member : pieces[at].members) {
        for (const auto dependency : graph_.nodes[member].dependencies) {
          const std::size_t from = piece_of[dependency.index];
          if (from < at && links.emplace(from, at).second) rows[at] = std::max(rows[at], rows[from] + 1);
        }
      }
      if (++widths[rows[at]] > kWidestRow) return false;
    }
    return links.size() <= 2 * pieces.size();
  }

 private:
  // Gives up detail in steps: repeats, then runs from one source line, then plain sections.
  [[nodiscard]] std::vector<Piece> fold_stretch(std::span<const std::size_t> stretch, std::size_t budget) const {
    if (budget <= 1 || stretch.size() == 1) return {{Indices(stretch.begin(), stretch.end())}};
    std::vector<Piece> pieces = fold_repeats(stretch);
    if (pieces.size() > budget) pieces = fold_lines(pieces);
    if (pieces.size() <= budget) return pieces;
    const std::size_t sections = std::max<std::size_t>(1, budget / 4), size = (pieces.size() + sections - 1) / sections;
    std::vector<Piece> merged;
    for (std::size_t at = 0; at < pieces.size(); ++at) {
      if (at % size == 0) merged.emplace_back();
      append(merged.back(), pieces[at]);
    }
    return merged;
  }

  [[nodiscard]] std::vector<Piece> fold_repeats(std::span<const std::size_t> stretch) const {
    Indices values;
    for (const std::size_t index : stretch) values.push_back(signatures_[index]);
    const Repeats repeats(std::move(values));
    std::vector<Piece> pieces;
    for (std::size_t at = 0; at < stretch.size();) {
      Repeat repeat = repeats.longest_at(at);
      if (repeat.length() < kSmallestFold) repeat = {};
      const auto pattern = stretch.subspan(at, repeat.period),
                 copies = stretch.subspan(at + repeat.period, repeat.length());
      for (const std::size_t index : pattern) pieces.push_back({{index}});
      if (!copies.empty()) pieces.push_back({{copies.begin(), copies.end()}, {pattern.begin(), pattern.end()}});
      at += repeat.period + repeat.length();
    }
    return pieces;
  }

  [[nodiscard]] std::vector<Piece> fold_lines(const std::vector<Piece>& pieces) const {
    const auto line_of = [this](std::size_t index) {
      const model::Frame* frame = graph_.nodes[index].action->call.location();
      return frame != nullptr ? std::pair(std::string_view(frame->file), frame->line)
                              : std::pair(std::string_view(), 0U);
    };
    std::vector<Piece> merged;
    for (const Piece& piece : pieces) {
      const auto line = line_of(piece.members.front());
      const bool continues = !merged.empty() && line.second != 0 && line == line_of(merged.back().members.front()) &&
                             line == line_of(piece.members.back());
      continues ? append(merged.back(), piece) : merged.push_back(piece);
    }
    return merged;
  }

  const model::Graph& graph_;
  Arrangement arrangement_;
  Indices signatures_;
};

}  // namespace

Arrangement arrange(const model::Graph& graph, const Folding& folding) {
  Arrangement arrangement{analyzers::dependents_in(graph), analyzers::running_order(graph)};
  separate(graph, arrangement, folding.unordered);
  arrangement.kept = neighbourhood(graph, arrangement, folding);
  return arrangement;
}

std::vector<Piece> unfolded(const model::Graph& graph) {
  std::vector<Piece> pieces;
  for (const std::size_t index : analyzers::running_order(graph)) pieces.push_back({{index}});
  return pieces;
}

std::vector<Piece> fold(const model::Graph& graph, Folding folding) {
  const Folder folder(graph, folding);
  if (graph.nodes.size() <= std::min(folding.budget, kSmallGraph)) {
    if (std::vector<Piece> pieces = unfolded(graph); folder.fits_a_screen(pieces)) return pieces;
  }
  for (;;) {
    std::vector<Piece> pieces = folder.fold(folding);
    if (folding.may_be_wide || folding.budget + folding.radius == 0 || folder.fits_a_screen(pieces)) return pieces;
    if (folding.budget == 0) --folding.radius;
    folding.budget /= 2;
  }
}

std::vector<std::size_t> piece_of_nodes(std::span<const Piece> pieces, std::size_t node_count) {
  std::vector<std::size_t> piece_of(node_count);
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    for (const std::size_t member : pieces[at].members) piece_of[member] = at;
  }
  return piece_of;
}

}  // namespace graphlint::dot
