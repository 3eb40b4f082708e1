#include "model/progress.h"

#include <algorithm>

#include "trace/error.h"

namespace graphlint::model {
namespace {

bool holds_any(const Node& node, const std::vector<const Node*>& others) {
  return std::ranges::any_of(node.graphs, [&](const auto& inner) {
    return std::ranges::any_of(others, [&](const Node* other) { return find_node(*inner, other->id) != nullptr; });
  });
}

}  // namespace

void Progress::on(const events::ProgressSeen& seen) {
  constexpr std::size_t kMostRunning = 256;
  if (seen.running.size() > kMostRunning) throw DamagedTrace("more nodes are running than a recorder lists");
  if (seen.running.empty()) {
    inside_nodes_.erase(seen.markers);
  } else if (markers_.all().contains(seen.markers)) {
    inside_nodes_[seen.markers] = seen;
  }
}

void Progress::finish() {
  for (const Position& position : positions()) {
    if (position.seconds == 0) continue;
    facts_.stalls.push_back({position.executable->info().number, position.launch, position.running.front()->worker()});
  }
}

std::vector<Progress::Position> Progress::positions() const {
  std::vector<Position> found;
  for (const auto& [id, marked] : markers_.all()) {
    const auto last_seen = inside_nodes_.find(id);
    const std::shared_ptr<const Executable> executable = marked->executable.lock();
    if (!executable || last_seen == inside_nodes_.end()) continue;
    const events::ProgressSeen& seen = last_seen->second;
    std::vector<const Node*> running;
    for (const std::uint32_t marker : seen.running) {
      if (const Node* node = marker < marked->nodes.size() ? executable->find(marked->nodes[marker]) : nullptr)
        running.push_back(node);
    }
    Position position{executable.get(), seen.launch, {}, running, seen.seconds};
    std::erase_if(position.running, [&running](const Node* node) { return holds_any(*node, running); });
    if (position.running.empty()) continue;
    const std::uint64_t later = executable->launches - position.launch;
    if (later == 0) {
      position.launched = executable->last_launch.call;
    } else if (later < marked->latest_launches.size()) {
      position.launched = marked->latest_launches[later];
    }
    found.push_back(std::move(position));
  }
  return found;
}

}  // namespace graphlint::model
