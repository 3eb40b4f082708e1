// A fold is always a stretch of the running order, so folding makes no cycle.
#include "dot/fold.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "analyzers/node_order.h"

namespace graphlint::dot {
namespace {

constexpr std::size_t kSmallGraph = 20, kWidestRow = 4, kSmallestFold = 3;

using Indices = std::vector<std::size_t>;

struct Repeat {
  std::size_t period = 1, copies = 0;  // after the first
  [[nodiscard]] std::size_t length() const { return period * copies; }
};

// `next_equal` leads from each position to the next with the same value, and only those can begin a copy.
Repeat longest_repeat(std::span<const std::size_t> values, const Indices& next_equal, std::size_t begin) {
  constexpr std::size_t kMostTries = 64, kLongestPeriod = 1024;
  Repeat best;
  std::size_t tries = 0;
  for (std::size_t next = next_equal[begin];
       next < values.size() && next - begin <= kLongestPeriod && ++tries <= kMostTries; next = next_equal[next]) {
    const auto copies = values.subspan(next);
    const auto matched =
        std::mismatch(copies.begin(), copies.end(), values.subspan(begin).begin()).first - copies.begin();
    const Repeat repeat{next - begin, static_cast<std::size_t>(matched) / (next - begin)};
    if (repeat.length() > best.length()) best = repeat;
  }
  return best;
}

void append(Piece& piece, const Piece& more) {
  piece.members.insert(piece.members.end(), more.members.begin(), more.members.end());
  piece.pattern.clear();
}

class Folder {
 public:
  Folder(const model::Graph& graph, const Folding& folding)
      : graph_(graph), dependents_(analyzers::dependents_in(graph)), order_(analyzers::running_order(graph)) {
    separate(folding.unordered);
    std::map<std::pair<model::NodeKind, const model::Kernel*>, std::size_t> known;
    for (const model::Node& node : graph.nodes)
      signatures_.push_back(known.try_emplace({node.action->kind, node.action->kernel}, known.size()).first->second);
  }

  [[nodiscard]] std::vector<Piece> fold(const Folding& folding) const {
    const std::vector<bool> kept = neighbourhood(folding);
    std::vector<Piece> pieces;
    for (std::size_t begin = 0, end = 0; begin < order_.size(); begin = end) {
      const auto belongs = [&](std::size_t at) {
        return !kept[order_[at]] && sides_[order_[at]] == sides_[order_[begin]];
      };
      for (end = begin + 1; belongs(begin) && end < order_.size() && belongs(end);) ++end;
      const std::size_t share = folding.budget * (end - begin) / order_.size();
      std::ranges::move(fold_stretch(std::span(order_).subspan(begin, end - begin), share), std::back_inserter(pieces));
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
  // Sorts what follows either end of a missing edge apart from what does not. Sides only grow along an edge, so the
  // order stays a running order.
  void separate(std::span<const NodePair> unordered) {
    constexpr std::size_t kMostPairs = 3;
    std::unordered_map<model::NodeId, unsigned> bits;
    for (const auto& [first, second] : unordered.first(std::min(unordered.size(), kMostPairs))) {
      for (const model::NodeId id : {first, second}) bits.emplace(id, 1U << bits.size());
    }
    sides_.resize(order_.size());
    for (const std::size_t index : order_) {
      if (const auto bit = bits.find(graph_.nodes[index].id); bit != bits.end()) sides_[index] |= bit->second;
      for (const std::size_t next : dependents_[index]) sides_[next] |= sides_[index];
    }
    std::ranges::stable_sort(order_, {}, [this](std::size_t index) { return sides_[index]; });
  }

  [[nodiscard]] std::vector<bool> neighbourhood(const Folding& folding) const {
    const std::size_t most_neighbours = folding.may_be_wide ? 200 : 12;
    std::vector<bool> kept(graph_.nodes.size());
    Indices ring;
    for (const std::size_t index : order_) {
      kept[index] = folding.focus.contains(graph_.nodes[index].id);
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
        for (const auto dependency : graph_.nodes[index].dependencies) keep(dependency.index);
        for (const std::size_t next : dependents_[index]) keep(next);
      }
      ring = std::move(next_ring);
    }
    return kept;
  }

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
    Indices values(stretch.size()), next_equal(stretch.size());
    std::unordered_map<std::size_t, std::size_t> seen_at;
    for (std::size_t at = stretch.size(); at-- > 0;) {
      values[at] = signatures_[stretch[at]];
      next_equal[at] = std::exchange(seen_at.try_emplace(values[at], stretch.size()).first->second, at);
    }
    std::vector<Piece> pieces;
    for (std::size_t at = 0; at < stretch.size();) {
      Repeat repeat = longest_repeat(values, next_equal, at);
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
  std::vector<Indices> dependents_;
  Indices order_, signatures_;
  std::vector<unsigned> sides_;  // a bit for each end of a missing edge that the node follows
};

}  // namespace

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
