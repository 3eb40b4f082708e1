#include "recorder/driver/nodes.h"

#include <algorithm>

#include "recorder/core/log.h"
#include "recorder/core/ranges.h"
#include "recorder/driver/allocations.h"
#include "recorder/driver/host_memory.h"
#include "recorder/driver/queries.h"

namespace graphlint::recorder {
namespace {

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
    CUgraph child = child_of(node);
    if (child != nullptr) log_copy(call, child_of(originals[index]), child, true);
    copied.nodes.push_back({handle_of(originals[index]), handle_of(node), handle_of(child)});
  }
  log(copied);
}

// A child node keeps a copy of the graph that it was given, unless that was moved into it.
void adopt_child(events::Call call, CUgraphNode node, events::Operation& operation) {
  if (operation.kind != events::NodeKind::kChildGraph) return;
  auto* given = reinterpret_cast<CUgraph>(operation.graphs.front());  // NOLINT(performance-no-int-to-ptr)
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
  if (operation.kind == events::NodeKind::kAllocation)
    note_allocated_range(operation.regions[0].address, operation.regions[0].width);
  log(events::NodeAdded{call, handle_of(graph), handle_of(node), handle_of(stream), std::move(dependencies),
                        std::move(operation), open_ranges()});
}

void log_node_changed(events::Call call, CUgraphExec exec, CUgraphNode node, events::Operation operation) {
  if (exec == nullptr) adopt_child(call, node, operation);
  watch_host_memory_of(operation);
  log(events::NodeChanged{call, handle_of(exec), handle_of(node), std::move(operation)});
}

void log_graph_cloned(events::Call call, CUgraph original, CUgraph clone) { log_copy(call, original, clone, false); }

}  // namespace graphlint::recorder
