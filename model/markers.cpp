#include "model/markers.h"

#include <algorithm>

#include "trace/error.h"

namespace graphlint::model {
namespace {

// Programs seldom queue more.
constexpr std::size_t kLaunchesKept = 1024;

}  // namespace

void Markers::on(const events::MarkersAdded& added) {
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

void Markers::note_launch(const events::GraphLaunched& launched) {
  const Executable* executable = executables_.find(launched.exec);
  const std::shared_ptr<Marked> marked = executable != nullptr ? look_up(*executable) : nullptr;
  if (marked == nullptr) return;
  marked->latest_launches.push_front(executable->last_launch.call);
  if (marked->latest_launches.size() > kLaunchesKept) marked->latest_launches.pop_back();
}

std::shared_ptr<Markers::Marked> Markers::look_up(const Executable& executable) const {
  const auto found = by_executable_.find(&executable);
  return found != by_executable_.end() && !found->second->executable.expired() ? found->second : nullptr;
}

void Markers::forget_destroyed() {
  if (marked_.size() < next_sweep_) return;
  const auto is_destroyed = [](const auto& entry) { return entry.second->executable.expired(); };
  std::erase_if(marked_, is_destroyed);
  std::erase_if(by_executable_, is_destroyed);
  next_sweep_ = 2 * marked_.size() + 16;
}

}  // namespace graphlint::model
