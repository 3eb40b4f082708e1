#include "model/progress.h"

#include <algorithm>

#include "trace/error.h"

namespace graphlint::model {
namespace {

// Programs seldom queue more.
constexpr std::size_t kLaunchesKept = 1024;

bool holds_any(const Node& node, const std::vector<const Node*>& others) {
  return std::ranges::any_of(node.graphs, [&](const auto& inner) {
    return std::ranges::any_of(others, [&](const Node* other) { return find_node(*inner, other->id) != nullptr; });
  });
}

}  // namespace

void Progress::on(const events::MarkersAdded& added) {
  const Executable* executable = executables_.find(added.exec);
  if (executable == nullptr) return;
  forget_destroyed();
  std::shared_ptr<Marked>& marked = marked_[added.markers];
  if (!marked) marked = std::make_shared<Marked>();
  if (added.first > marked->nodes.size() || added.first + added.nodes.size() > kMaxNodes)
    throw DamagedTrace("a graph has markers for nodes that it does not have");
  marked->executable = executable->weak_from_this();
  by_executable_[executable] = marked;
  marked->nodes.resize(std::max(marked->nodes.size(), added.first + added.nodes.size()));
  std::ranges::transform(added.nodes, marked->nodes.begin() + added.first, [this](events::NodeHandle handle) {
    const GraphStore::NodePlace* place = graphs_.find(handle);
    return place != nullptr ? place->node().id : NodeId::kNone;
  });
}

void Progress::on(const events::ProgressSeen& seen) {
  constexpr std::size_t kMostRunning = 256;
  if (seen.running.size() > kMostRunning) throw DamagedTrace("more nodes are running than a recorder lists");
  if (const auto found = marked_.find(seen.markers); found != marked_.end()) found->second->seen = seen;
}

void Progress::finish() {
  for (const Position& position : positions()) {
    if (position.seconds == 0) continue;
    facts_.stalls.push_back({position.executable->info().number, position.launch, position.running.front()->worker()});
  }
}

std::vector<Progress::Position> Progress::positions() const {
  std::vector<Position> found;
  for (const auto& [id, marked] : marked_) {
    const std::shared_ptr<const Executable> executable = marked->executable.lock();
    if (!executable) continue;
    std::vector<const Node*> running;
    for (const std::uint32_t marker : marked->seen.running) {
      if (const Node* node = marker < marked->nodes.size() ? executable->find(marked->nodes[marker]) : nullptr)
        running.push_back(node);
    }
    Position position{executable.get(), marked->seen.launch, {}, running, marked->seen.seconds};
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

void Progress::note_launch(const events::GraphLaunched& launched) {
  const Executable* executable = executables_.find(launched.exec);
  Marked* marked = executable != nullptr ? find(*executable) : nullptr;
  if (marked == nullptr) return;
  marked->latest_launches.push_front(executable->last_launch.call);
  if (marked->latest_launches.size() > kLaunchesKept) marked->latest_launches.pop_back();
}

Progress::Marked* Progress::find(const Executable& executable) const {
  const auto found = by_executable_.find(&executable);
  return found != by_executable_.end() && !found->second->executable.expired() ? found->second.get() : nullptr;
}

void Progress::forget_destroyed() {
  if (marked_.size() < next_sweep_) return;
  const auto is_destroyed = [](const auto& entry) { return entry.second->executable.expired(); };
  std::erase_if(marked_, is_destroyed);
  std::erase_if(by_executable_, is_destroyed);
  next_sweep_ = 2 * marked_.size() + 16;
}

}  // namespace graphlint::model
