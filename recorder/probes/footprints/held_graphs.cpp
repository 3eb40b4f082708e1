#include "recorder/probes/footprints/held_graphs.h"

#include <atomic>
#include <unordered_map>

#include "recorder/core/process_state.h"
#include "recorder/probes/commands.h"

namespace graphlint::recorder::footprints {
namespace {

using Holds = std::unordered_map<CUgraph, std::weak_ptr<HeldGraph>>;

}  // namespace

class HeldGraph {
 public:
  explicit HeldGraph(CUgraph graph) : graph_(graph) {}
  HeldGraph(const HeldGraph&) = delete;
  HeldGraph& operator=(const HeldGraph&) = delete;
  ~HeldGraph() {
    if (is_unwanted) probes::commands().destroy_graph(graph_);
  }

  std::atomic<bool> is_unwanted = false;

 private:
  CUgraph graph_;
};

std::shared_ptr<HeldGraph> hold(CUgraph graph) {
  const std::lock_guard lock(recorder_mutex());
  std::weak_ptr<HeldGraph>& known = process_state<Holds>()[graph];
  std::shared_ptr<HeldGraph> held = known.lock();
  if (!held) known = held = std::make_shared<HeldGraph>(graph);
  return held;
}

bool defer_destruction(CUgraph graph) {
  std::unique_lock lock(recorder_mutex());
  const auto entry = process_state<Holds>().extract(graph);
  lock.unlock();
  const std::shared_ptr<HeldGraph> held = entry ? entry.mapped().lock() : nullptr;
  if (held) held->is_unwanted = true;
  return held != nullptr;
}

}  // namespace graphlint::recorder::footprints
