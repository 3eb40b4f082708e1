#include "analyzers/measured_graph.h"

#include <unordered_map>

#include "analyzers/exact_uses.h"

namespace graphlint::analyzers {

MeasuredGraph::MeasuredGraph(const model::Measurement& launch) : launch_(launch) {
  model::for_each_node(*launch.graph, [this](const model::Node& node) { nodes_[node.id] = &node; });
  std::vector<Overlap> handshakes;
  has_compared_all_ = find_unordered_uses(*launch.graph, [&](NodeUse one, NodeUse other) {
    const Contact contact = judge_overlap(one.node.worker(), one.use, other.node.worker(), other.use);
    if (contact == Contact::kRace) races_.push_back({one, other});
    if (is_handshake(contact)) handshakes.push_back({one, other});
  });
  if (!handshakes.empty()) drop_signalled(handshakes);
}

// Flags can be passed on, so it is enough that one node leads to a writer of any, and the other follows a poller.
void MeasuredGraph::drop_signalled(const std::vector<Overlap>& handshakes) {
  model::Topology topology(*launch_.graph);
  std::unordered_map<const model::Node*, std::size_t> positions;
  for (const model::Node* node : topology.nodes()) positions.emplace(node, positions.size());
  std::set<std::size_t> writers, pollers;
  for (const Overlap& handshake : handshakes) {
    for (const NodeUse& side : {handshake.one, handshake.other}) {
      if (side.use.may_write()) writers.insert(positions.at(&side.node));
      if (side.use.may_poll) pollers.insert(positions.at(&side.node));
    }
  }
  const auto leads_to = [&topology](std::size_t first, std::size_t second) {
    return first == second || (first < second && topology.precedes(first, second));
  };
  const auto signals = [&](const model::Node& from, const model::Node& to) {
    return std::ranges::any_of(writers, [&](std::size_t writer) { return leads_to(positions.at(&from), writer); }) &&
           std::ranges::any_of(pollers, [&](std::size_t poller) { return leads_to(poller, positions.at(&to)); });
  };
  for (const Overlap& race : std::exchange(races_, {})) {
    if (!signals(race.one.node, race.other.node) && !signals(race.other.node, race.one.node)) races_.push_back(race);
  }
}

Contact MeasuredGraph::contact_of(model::NodeId one, model::NodeId other, const model::Allocation& allocation) const {
  const auto first = nodes_.find(one), second = nodes_.find(other);
  if (first == nodes_.end() || second == nodes_.end()) return Contact::kUnmeasured;
  const model::Node &ones = *first->second, &others = *second->second;
  const bool are_bounded = launch_.bounds(ones, allocation) && launch_.bounds(others, allocation);
  Contact contact = are_bounded ? Contact::kApart : Contact::kUnmeasured;
  for_each_overlap(ExactUses(ones, &allocation), ExactUses(others, &allocation), [&](NodeUse mine, NodeUse theirs) {
    const Contact own = judge_overlap(ones.worker(), mine.use, others.worker(), theirs.use);
    if (own != Contact::kApart) contact = std::max(contact, own);
  });
  return contact;
}

}  // namespace graphlint::analyzers
