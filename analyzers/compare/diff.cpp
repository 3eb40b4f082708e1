#include "analyzers/compare/diff.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/compare/diff_alignment.h"
#include "analyzers/compare/diff_update.h"
#include "analyzers/describe.h"

namespace graphlint::analyzers {
namespace {

using model::Graph;
using model::Node;

class Differ {
 public:
  Differ(GraphDiff& diff, Comparison comparison) : diff_(diff), comparison_(comparison) {}

  void compare(const Graph& before, const Graph& after) {
    const Partners partners = align_nodes(before, after, comparison_);
    const Partners origins = inverse_of(partners, after.nodes.size());
    const std::vector<std::size_t> old_order = running_order(before);
    auto next_old = old_order.begin();
    // As in a text diff, a removed node is listed where it stood.
    const auto pass_old_nodes = [&](const auto& is_passed) {
      for (; next_old != old_order.end() && (partners[*next_old] == kUnpaired || is_passed(*next_old)); ++next_old) {
        if (partners[*next_old] == kUnpaired) compare(&before.nodes[*next_old], nullptr);
      }
    };
    std::vector<bool> is_listed(before.nodes.size());
    for (const std::size_t index : running_order(after)) {
      pass_old_nodes([&is_listed](std::size_t old) -> bool { return is_listed[old]; });
      if (origins[index] != kUnpaired) is_listed[origins[index]] = true;
      compare(origins[index] != kUnpaired ? &before.nodes[origins[index]] : nullptr, &after.nodes[index]);
    }
    pass_old_nodes([](std::size_t /*old*/) { return true; });
    for (const auto& [from, to] : edges_only_in(before, after, partners))
      diff_.edges.push_back({false, &before.nodes[from], &before.nodes[to]});
    for (const auto& [from, to] : edges_only_in(after, before, origins))
      diff_.edges.push_back({true, &after.nodes[from], &after.nodes[to]});
  }

 private:
  void compare(const Node* before, const Node* after) {
    if (before == nullptr || after == nullptr) {
      diff_.nodes.push_back({before, after});
    } else {
      diff_.partners.emplace(before, after);
      std::vector<Change> changes = changes_between(*before, *after, comparison_);
      if (!changes.empty()) diff_.nodes.push_back({before, after, std::move(changes)});
    }
    const auto count = [](const Node* node) { return node != nullptr ? node->graphs.size() : 0; };
    const auto inner = [&](const Node* node, std::size_t at) -> const Graph& {
      return at < count(node) ? *node->graphs[at] : nothing_;
    };
    for (std::size_t at = 0; at < std::max(count(before), count(after)); ++at)
      compare(inner(before, at), inner(after, at));
  }

  GraphDiff& diff_;
  Comparison comparison_;
  Graph nothing_;
};

bool is_dump(const Graph& graph) { return graph.info->origin == model::GraphInfo::Origin::kDump; }

// A plain dump has no launch shapes or addresses, and lists a node's dependencies by number, not in their order.
bool is_plain_dump(const Graph& graph) {
  bool is_plain = false;
  model::for_each_node(graph, [&is_plain](const Node& node) {
    const model::Action& action = *node.action;
    is_plain |=
        action.kernel != nullptr ? action.grid.x == 0 : !action.uses.empty() && action.uses.back().region.address == 0;
  });
  return is_plain && is_dump(graph);
}

std::shared_ptr<Graph> with_sorted_dependencies(const Graph& graph) {
  std::shared_ptr<Graph> copy = model::snapshot(graph);
  for (Node& node : copy->nodes) {
    std::ranges::sort(node.dependencies, {}, &Node::Dependency::index);
    for (auto& inner : node.graphs) inner = with_sorted_dependencies(*inner);
  }
  return copy;
}

}  // namespace

GraphDiff diff_graphs(std::shared_ptr<const Graph> before, std::shared_ptr<const Graph> after,
                      StructBytes struct_bytes) {
  const Comparison comparison{.knows_arguments = !is_dump(*before) && !is_dump(*after), .struct_bytes = struct_bytes};
  if (is_plain_dump(*before) || is_plain_dump(*after)) {
    before = with_sorted_dependencies(*before);
    after = with_sorted_dependencies(*after);
  }
  const Graph &first = *before, &second = *after;
  GraphDiff diff{{std::move(before), number_nodes(first)}, {std::move(after), number_nodes(second)}};
  Differ(diff, comparison).compare(first, second);
  diff.update_obstacles = obstacles_to_update(first, second, diff.after.numbers);
  return diff;
}

std::string summary_of(const GraphDiff& diff) {
  std::string summary;
  const auto add = [&summary](std::size_t count, std::string_view noun, std::string_view verb) {
    if (count != 0) summary += fmt::format("{}{} {}", summary.empty() ? "" : ", ", count_of(count, noun), verb);
  };
  const auto added = static_cast<std::size_t>(std::ranges::count(diff.nodes, nullptr, &NodeDifference::before));
  const auto removed = static_cast<std::size_t>(std::ranges::count(diff.nodes, nullptr, &NodeDifference::after));
  const auto new_edges = static_cast<std::size_t>(std::ranges::count(diff.edges, true, &EdgeDifference::added));
  add(added, "node", "added");
  add(removed, "node", "removed");
  add(diff.nodes.size() - added - removed, "node", "changed");
  add(new_edges, "edge", "added");
  add(diff.edges.size() - new_edges, "edge", "removed");
  return summary.empty() ? "no differences" : summary;
}

std::string update_verdict_of(const GraphDiff& diff) {
  if (diff.update_obstacles.empty())
    return "cudaGraphExecUpdate can take the first to the second, as far as graphlint can see";
  const std::size_t more = diff.update_obstacles.size() - 1;
  return fmt::format("cudaGraphExecUpdate cannot take the first to the second: {}{}", diff.update_obstacles.front(),
                     more == 0 ? "" : fmt::format(" (and {})", count_of(more, "more reason")));
}

}  // namespace graphlint::analyzers
