// Logs nodes as they are made or changed, since a failed capture returns no graph to read afterwards.
#pragma once

#include <cuda.h>

#include <vector>

#include "recorder/driver/kernels.h"
#include "trace/events/types.h"

namespace graphlint::recorder {

// `stream` is null for a node that was added by hand.
void log_node_added(events::Call call, CUgraph graph, CUgraphNode node, CUstream stream,
                    std::vector<events::Dependency> dependencies, events::Operation operation);

// `exec` is null for a change to the graph itself.
void log_node_changed(events::Call call, CUgraphExec exec, CUgraphNode node, events::Operation operation);

// A node's child graph, or a conditional node's bodies.
std::vector<CUgraph> graphs_inside(CUgraphNode node, CUgraphNodeType type);

void log_graph_cloned(events::Call call, CUgraph original, CUgraph clone);

}  // namespace graphlint::recorder
