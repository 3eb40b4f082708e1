#include "recorder/probes/values/nodes.h"

#include <unordered_map>

#include "recorder/core/process_state.h"
#include "recorder/core/threads.h"

namespace graphlint::recorder::values {
namespace {

struct Nodes {
  std::unordered_map<CUgraphNode, NodeTargets> by_handle;
};

}  // namespace

NodeTargets node_targets_of(const events::Operation& operation) {
  if (operation.kind == events::NodeKind::kAllocation)
    return {.allocation = operation.regions.front(), .context = this_thread().context};
  const Targets after = targets_of(operation);
  return {targets_before(after), after};
}

void set_targets(CUgraphNode node, NodeTargets targets) {
  const std::lock_guard lock(recorder_mutex());
  process_state<Nodes>().by_handle[node] = std::move(targets);
}

NodeTargets targets_of(CUgraphNode node) {
  const std::lock_guard lock(recorder_mutex());
  return process_state<Nodes>().by_handle[node];
}

void add_targets(CUgraphNode first, CUgraphNode last, const Targets& after) {
  const Targets before = targets_before(after);
  const std::lock_guard lock(recorder_mutex());
  auto& nodes = process_state<Nodes>().by_handle;
  nodes[first].before.insert(nodes[first].before.end(), before.begin(), before.end());
  nodes[last].after.insert(nodes[last].after.end(), after.begin(), after.end());
}

}  // namespace graphlint::recorder::values
