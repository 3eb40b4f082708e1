#include "analyzers/compare/diff_alignment.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>

#include "analyzers/node_order.h"

namespace graphlint::analyzers {
namespace {

using model::Graph;
using Indices = std::vector<std::size_t>;
using Matches = std::vector<std::pair<std::size_t, std::size_t>>;

// Myers's algorithm, whose time is the length times the number of edits. Nothing if that number is past a limit.
std::optional<Matches> common_subsequence(const Indices& first, const Indices& second) {
  constexpr std::ptrdiff_t kMostEdits = 2000;
  const auto width = std::ssize(first), height = std::ssize(second);
  // furthest[edits][step] is how far along `first` that many edits reach, on diagonal 2 * step - edits.
  std::vector<std::vector<std::ptrdiff_t>> furthest;
  const auto comes_from_above = [&](std::ptrdiff_t edits, std::ptrdiff_t step) {
    return step == 0 || (step != edits && furthest[edits - 1][step - 1] < furthest[edits - 1][step]);
  };
  const auto start_of = [&](std::ptrdiff_t edits, std::ptrdiff_t step) -> std::ptrdiff_t {
    if (edits == 0) return 0;
    return comes_from_above(edits, step) ? furthest[edits - 1][step] : furthest[edits - 1][step - 1] + 1;
  };
  const auto trace_back = [&](std::ptrdiff_t edits, std::ptrdiff_t step) {
    Matches matches;
    for (; edits >= 0; step -= comes_from_above(edits, step) ? 0 : 1, --edits) {
      for (std::ptrdiff_t x = furthest[edits][step]; x-- > start_of(edits, step);)
        matches.emplace_back(x, x - (2 * step - edits));
    }
    std::ranges::reverse(matches);
    return matches;
  };
  for (std::ptrdiff_t edits = 0; edits <= kMostEdits; ++edits) {
    furthest.emplace_back();
    for (std::ptrdiff_t step = 0; step <= edits; ++step) {
      std::ptrdiff_t x = start_of(edits, step), y = x - (2 * step - edits);
      for (; x < width && y < height && first[x] == second[y]; ++x) ++y;
      furthest.back().push_back(x);
      if (x >= width && y >= height) return trace_back(edits, step);
    }
  }
  return std::nullopt;
}

// The nth of each value with the nth of the same value, in any order.
Matches equal_values(const Indices& first, const Indices& second) {
  std::unordered_map<std::size_t, Indices> waiting;
  for (std::size_t at = second.size(); at-- > 0;) waiting[second[at]].push_back(at);
  Matches matches;
  for (std::size_t at = 0; at < first.size(); ++at) {
    Indices& candidates = waiting[first[at]];
    if (candidates.empty()) continue;
    matches.emplace_back(at, candidates.back());
    candidates.pop_back();
  }
  return matches;
}

// What two nodes must share to be paired, strictest first.
enum class Likeness : std::uint8_t { kContent, kKernel, kKind };

Likeness looser_than(Likeness likeness) { return likeness == Likeness::kContent ? Likeness::kKernel : Likeness::kKind; }

struct Side {
  Side(const Graph& graph, Comparison comparison) : order(running_order(graph)), is_paired(order.size()) {
    for (const model::Node& node : graph.nodes) {
      const auto kind = static_cast<std::size_t>(node.action->kind);
      const model::Kernel* kernel = node.action->kernel;
      keys.push_back({content_hash(node, comparison),
                      kernel != nullptr ? std::hash<std::string>()(kernel->full_name) : kind, kind});
    }
  }

  [[nodiscard]] Indices unpaired(std::span<const std::size_t> nodes) const {
    Indices found;
    std::ranges::copy_if(nodes, std::back_inserter(found), [this](std::size_t index) { return !is_paired[index]; });
    return found;
  }

  [[nodiscard]] std::size_t key_of(std::size_t index, Likeness likeness) const {
    return keys[index].at(static_cast<std::size_t>(likeness));
  }

  [[nodiscard]] Indices keys_of(const Indices& nodes, Likeness likeness) const {
    Indices found;
    for (const std::size_t index : nodes) found.push_back(key_of(index, likeness));
    return found;
  }

  Indices order;
  std::vector<bool> is_paired;
  std::vector<std::array<std::size_t, 3>> keys;  // for each likeness
};

class Aligner {
 public:
  Aligner(const Graph& before, const Graph& after, Comparison comparison)
      : before_(before, comparison), after_(after, comparison), partners_(before.nodes.size(), kUnpaired) {}

  Partners align() {
    align(before_.order, after_.order, Likeness::kContent);
    return partners_;
  }

  [[nodiscard]] std::size_t unlike_nodes(const Partners& partners) const {
    std::size_t count = after_.order.size();
    for (std::size_t index = 0; index < partners.size(); ++index) {
      if (partners[index] == kUnpaired) {
        ++count;
      } else if (before_.key_of(index, Likeness::kContent) == after_.key_of(partners[index], Likeness::kContent)) {
        --count;
      }
    }
    return count;
  }

 private:
  void pair(const Indices& olds, const Indices& news, const Matches& matches) {
    for (const auto& [old_at, new_at] : matches) {
      partners_[olds[old_at]] = news[new_at];
      before_.is_paired[olds[old_at]] = after_.is_paired[news[new_at]] = true;
    }
  }

  void pair_in_any_order(const Indices& all_olds, const Indices& all_news, Likeness likeness) {
    const Indices olds = before_.unpaired(all_olds), news = after_.unpaired(all_news);
    pair(olds, news, equal_values(before_.keys_of(olds, likeness), after_.keys_of(news, likeness)));
  }

  // Pairs what is alike, then looks between those pairs for what is less alike.
  void align(const Indices& olds, const Indices& news, Likeness likeness) {
    if (olds.empty() || news.empty()) return;
    const auto in_order = common_subsequence(before_.keys_of(olds, likeness), after_.keys_of(news, likeness));
    Matches matches = in_order.value_or(Matches());
    pair(olds, news, matches);
    // Parallel branches may have been recorded in another order.
    if (in_order.has_value() == (likeness == Likeness::kContent)) pair_in_any_order(olds, news, likeness);
    if (likeness == Likeness::kKind) return;
    matches.emplace_back(olds.size(), news.size());
    std::size_t old_begin = 0, new_begin = 0;
    for (const auto& [old_end, new_end] : matches) {
      align(before_.unpaired(std::span(olds).subspan(old_begin, old_end - old_begin)),
            after_.unpaired(std::span(news).subspan(new_begin, new_end - new_begin)), looser_than(likeness));
      old_begin = old_end + 1;
      new_begin = new_end + 1;
    }
  }

  Side before_, after_;
  Partners partners_;
};

}  // namespace

Partners align_nodes(const Graph& before, const Graph& after, Comparison comparison) {
  Aligner aligner(before, after, comparison);
  Partners aligned = aligner.align();
  // The driver's own pairing follows the edges, so it is the better one for graphs of one shape.
  model::Pairing by_edges = model::pair_nodes(before, after);
  if (!by_edges.same_topology) return aligned;
  const std::size_t cost = aligner.unlike_nodes(aligned) + edges_only_in(before, after, aligned).size();
  return aligner.unlike_nodes(by_edges.partner) <= cost ? std::move(by_edges.partner) : std::move(aligned);
}

Partners inverse_of(const Partners& partners, std::size_t other_size) {
  Partners inverse(other_size, kUnpaired);
  for (std::size_t index = 0; index < partners.size(); ++index) {
    if (partners[index] != kUnpaired) inverse[partners[index]] = index;
  }
  return inverse;
}

Matches edges_only_in(const Graph& graph, const Graph& other, const Partners& partners) {
  Matches edges;
  std::vector<std::pair<std::size_t, bool>> others;
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    others.clear();
    if (partners[index] != kUnpaired) {
      for (const auto dependency : other.nodes[partners[index]].dependencies)
        others.emplace_back(dependency.index, dependency.programmatic);
    }
    std::ranges::sort(others);
    for (const auto dependency : graph.nodes[index].dependencies) {
      if (!std::ranges::binary_search(others, std::pair(partners[dependency.index], dependency.programmatic)))
        edges.emplace_back(dependency.index, index);
    }
  }
  return edges;
}

}  // namespace graphlint::analyzers
