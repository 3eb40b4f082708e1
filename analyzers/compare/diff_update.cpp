#include "analyzers/compare/diff_update.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/compare/diff_alignment.h"
#include "analyzers/compare/diff_nodes.h"
#include "analyzers/describe.h"

namespace graphlint::analyzers {
namespace {

using model::Graph;
using model::Node;
using model::NodeKind;

class UpdateCheck {
 public:
  explicit UpdateCheck(const NodeNumbers& numbers) : numbers_(numbers) {}

  void check(const Graph& before, const Graph& after, const std::string& name) {
    if (before.nodes.size() != after.nodes.size()) {
      obstacles.push_back(fmt::format("the topology changed: {} goes from {} to {}", name,
                                      count_of(before.nodes.size(), "node"), after.nodes.size()));
      return;
    }
    const model::Pairing pairing = model::pair_nodes(before, after);
    if (!pairing.same_topology) {
      obstacles.push_back("the topology changed: " + first_mismatch(before, after, pairing, name));
      return;
    }
    for (std::size_t index = 0; index < before.nodes.size(); ++index) {
      if (pairing.partner[index] != kUnpaired) check(before.nodes[index], after.nodes[pairing.partner[index]]);
    }
  }

  std::vector<std::string> obstacles;

 private:
  [[nodiscard]] std::string node_name(const Node& node) const { return fmt::format("node #{}", numbers_.at(node.id)); }

  static std::size_t exits_of(const Graph& graph) {
    return static_cast<std::size_t>(
        std::ranges::count_if(dependents_in(graph), [](const auto& next) { return next.empty(); }));
  }

  [[nodiscard]] std::string first_mismatch(const Graph& before, const Graph& after, const model::Pairing& pairing,
                                           const std::string& name) const {
    if (exits_of(before) != exits_of(after))
      return fmt::format("{} goes from {} to {}", name, count_of(exits_of(before), "exit node"), exits_of(after));
    for (std::size_t index = before.nodes.size(); index-- > 0;) {
      if (pairing.partner[index] == kUnpaired) continue;
      const Node& node = after.nodes[pairing.partner[index]];
      const auto& olds = before.nodes[index].dependencies;
      if (olds.size() != node.dependencies.size())
        return fmt::format("{} goes from {} to {}", node_name(node), count_of(olds.size(), "dependency"),
                           node.dependencies.size());
      for (std::size_t at = 0; at < olds.size(); ++at) {
        if (node.dependencies[at] != Node::Dependency{pairing.partner[olds[at].index], olds[at].programmatic})
          return fmt::format("dependency {} of {} does not match, and dependencies pair up in order", at + 1,
                             node_name(node));
      }
    }
    return fmt::format("the nodes of {} do not pair up", name);
  }

  void check(const Node& first, const Node& second) {
    const model::Action &before = *first.action, &after = *second.action;
    const auto refuse = [&](std::string_view why) {
      obstacles.push_back(fmt::format("{} {}", node_name(second), why));
    };
    if (before.kind != after.kind)
      return refuse(fmt::format("changes its type from {} to {}", name_of(before.kind), name_of(after.kind)));
    if (first.graphs.size() != second.graphs.size() ||
        (before.kind == NodeKind::kConditional && before.value != after.value))
      return refuse("is a conditional node whose type or number of bodies changes");
    for (std::size_t at = 0; at < first.graphs.size(); ++at)
      check(*first.graphs[at], *second.graphs[at], "the graph inside " + node_name(second));
    if (before.kind != NodeKind::kCopy && before.kind != NodeKind::kMemset) return;
    for (std::size_t at = 0; at < std::min(before.uses.size(), after.uses.size()); ++at) {
      const model::Use &one = before.uses[at], &other = after.uses[at];
      if (is_on_host(one) && is_on_host(other) && is_on_host(one) != is_on_host(other))
        return refuse("moves an operand between host and device memory");
      if (are_in_other_contexts(one, other)) return refuse("moves an operand to memory of another context");
      if (before.kind == NodeKind::kMemset && reshapes_rows(one.region, other.region))
        return refuse("is a 2D memset, of which only the address and the value may change");
    }
  }

  static bool are_in_other_contexts(const model::Use& one, const model::Use& other) {
    const auto is_known = [](const model::Use& use) {
      return use.allocation && !use.allocation->is_host() && use.allocation->context != events::ContextId::kNone;
    };
    return is_known(one) && is_known(other) && one.allocation->context != other.allocation->context;
  }

  static bool reshapes_rows(const model::Region& one, const model::Region& other) {
    if (one.address == 0 || other.address == 0 || (one.height == 1 && other.height == 1)) return false;
    return one.width != other.width || one.height != other.height || one.pitch != other.pitch;
  }

  const NodeNumbers& numbers_;
};

}  // namespace

std::vector<std::string> obstacles_to_update(const Graph& before, const Graph& after, const NodeNumbers& numbers) {
  UpdateCheck update(numbers);
  update.check(before, after, "the graph");
  return std::move(update.obstacles);
}

}  // namespace graphlint::analyzers
