#include "dot/false_order.h"

#include <algorithm>
#include <bitset>
#include <unordered_map>

namespace graphlint::dot {

bool suggests_false_order(const model::Graph& graph, const std::vector<std::vector<std::size_t>>& dependents,
                          std::span<const std::size_t> members) {
  using Entries = std::bitset<256>;
  std::unordered_map<std::size_t, Entries> reached_from(members.size());
  std::size_t entries = 0;
  for (const std::size_t member : members) {
    Entries reached;
    bool is_entry = false;
    for (const auto dependency : graph.nodes[member].dependencies) {
      const auto inner = reached_from.find(dependency.index);
      if (inner != reached_from.end()) reached |= inner->second;
      is_entry |= inner == reached_from.end();
    }
    if (is_entry && entries < reached.size()) reached.set(entries);
    entries += is_entry ? 1 : 0;
    reached_from.emplace(member, reached);
  }
  const auto is_outside = [&reached_from](std::size_t index) { return !reached_from.contains(index); };
  return std::ranges::any_of(members, [&](std::size_t member) {
    return std::ranges::any_of(dependents[member], is_outside) && reached_from.at(member).count() != entries;
  });
}

}  // namespace graphlint::dot
