#include "recorder/driver/nodes.h"

#include <algorithm>
#include <unordered_map>

#include "recorder/core/log.h"
#include "recorder/core/ranges.h"
#include "recorder/driver/allocations.h"
#include "recorder/driver/host_memory.h"
#include "recorder/driver/listeners.h"
#include "recorder/driver/queries.h"

namespace graphlint::recorder {
namespace {

// The driver tells them only to the call that adds the node.
struct Bodies {
  std::unordered_map<CUgraphNode, std::vector<CUgraph>> of_node;
};

void note_bodies(CUgraphNode node, const std::vector<events::GraphHandle>& handles) {
  const std::lock_guard lock(recorder_mutex());
  auto& bodies = process_state<Bodies>().of_node;
  bodies.erase(node);
  for (const events::GraphHandle handle : handles) bodies[node].push_back(driver_graph(handle));
}

CUgraph child_of(CUgraphNode node) {
  CUgraphNodeType type{};
  CUgraph child = nullptr;
  if (driver().node_type(node, &type) == CUDA_SUCCESS && type == CU_GRAPH_NODE_TYPE_GRAPH)
    driver().child_graph(node, &child);
  return child;
}

void log_copy(events::Call call, CUgraph original, CUgraph copy, bool embedded) {
  events::GraphCopied copied{call, handle_of(original), handle_of(copy), embedded};
  const std::vector<CUgraphNode> originals = nodes_of(original), copies = nodes_of(copy);
  for (std::size_t index = 0; index < std::min(originals.size(), copies.size()); ++index) {
    CUgraphNode node = copies[index];
    if (CUgraphNode found = nullptr; driver().find_in_clone(&found, originals[index], copy) == CUDA_SUCCESS)
      node = found;
    note_bodies(node, {});
    listeners::on_node_copied(originals[index], node);
    CUgraph child = child_of(node);
    if (child != nullptr) log_copy(call, child_of(originals[index]), child, true);
    copied.nodes.push_back({handle_of(originals[index]), handle_of(node), handle_of(child)});
  }
  log(copied);
}

// A child node keeps a copy of the graph that it was given, unless that was moved into it.
void adopt_child(events::Call call, CUgraphNode node, events::Operation& operation) {
  if (operation.kind != events::NodeKind::kChildGraph) return;
  CUgraph given = driver_graph(operation.graphs.front());
  CUgraph kept = child_of(node);
  if (kept == nullptr || kept == given) return;
  log_copy(call, given, kept, true);
  operation.graphs.front() = handle_of(kept);
}

}  // namespace

void log_node_added(events::Call call, CUgraph graph, CUgraphNode node, CUstream stream,
                    std::vector<events::Dependency> dependencies, events::Operation operation) {
  adopt_child(call, node, operation);
  watch_host_memory_of(operation);
  if (operation.kind == events::NodeKind::kConditional) note_bodies(node, operation.graphs);
  if (operation.kind == events::NodeKind::kAllocation)
    note_allocated_range(operation.regions[0].address, operation.regions[0].width);
  listeners::on_node(node, operation, stream, nullptr);
  log(events::NodeAdded{call, handle_of(graph), handle_of(node), handle_of(stream), std::move(dependencies),
                        std::move(operation), open_ranges()});
}

void log_node_changed(events::Call call, CUgraphExec exec, CUgraphNode node, events::Operation operation) {
  if (exec == nullptr) adopt_child(call, node, operation);
  watch_host_memory_of(operation);
  listeners::on_node(node, operation, nullptr, exec);
  log(events::NodeChanged{call, handle_of(exec), handle_of(node), std::move(operation)});
}

std::vector<CUgraph> graphs_inside(CUgraphNode node, CUgraphNodeType type) {
  if (CUgraph child = type == CU_GRAPH_NODE_TYPE_GRAPH ? child_of(node) : nullptr) return {child};
  if (type != CU_GRAPH_NODE_TYPE_CONDITIONAL) return {};
  const std::lock_guard lock(recorder_mutex());
  const auto& bodies = process_state<Bodies>().of_node;
  const auto found = bodies.find(node);
  return found != bodies.end() ? found->second : std::vector<CUgraph>();
}

void log_graph_cloned(events::Call call, CUgraph original, CUgraph clone) { log_copy(call, original, clone, false); }

}  // namespace graphlint::recorder
