// Hooks that build and change graphs by hand.
#pragma once

#include "recorder/core/stacks.h"
#include "recorder/driver/call.h"
#include "recorder/driver/captures.h"
#include "recorder/driver/listeners.h"
#include "recorder/driver/nodes.h"
#include "recorder/driver/operations.h"
#include "recorder/driver/unknown_entry_points.h"

namespace graphlint::recorder::hooks {

using Role = events::CallRole;

// Says what a node does, from the first argument after those that name it. The others are only forwarded.
template <NodeKind kKind>
struct Describe {
  static Operation from() { return {.kind = kKind}; }
  static Operation from(CUevent event) { return event_operation(kKind, event); }
  static Operation from(CUgraph child) { return child_operation(child); }
  static Operation from(CUdeviceptr address) { return range_operation(kKind, address); }
  static Operation from(const void* /*params*/) { return from(); }
  template <class Params, class... Rest>
  static Operation from(const Params* params, Rest... /*rest*/) {
    return operation_of(*params);
  }

  // Reads no more than it must, since the call may have failed over its arguments.
  static std::optional<NodeKind> kind(const CUgraphNodeParams* params) {
    return params != nullptr ? std::optional(kind_of(params->type)) : std::nullopt;
  }
  template <class... Rest>
  static std::optional<NodeKind> kind(Rest... /*rest*/) {
    return kKind;
  }
};

inline CUresult create_graph(CUgraph* graph, unsigned flags) {
  DriverCall call(Role::kMakeGraph);
  if (call.forward(graph, flags)) {
    note_graphs_exist();
    watch_unknown_imports();
    log(events::GraphCreated{call.site(), handle_of(*graph)});
  }
  return call.finish();
}

inline CUresult clone_graph(CUgraph* clone, CUgraph original) {
  DriverCall call(Role::kMakeGraph, {.graph = original});
  if (call.forward(clone, original)) log_graph_cloned(call.site(), original, *clone);
  return call.finish();
}

inline CUresult destroy_graph(CUgraph graph) {
  DriverCall call(Role::kEditGraph, {.graph = graph});
  if (call.is_recorded()) log(events::GraphDestroyed{call.site(), handle_of(graph)});
  if (!call.is_recorded() || !listeners::takes_over_destruction(graph)) call.forward(graph);
  return call.finish();
}

inline void log_added(DriverCall& call, CUgraph graph, CUgraphNode node, Operation operation) {
  note_node_logged(graph, node);
  log_node_added(call.site(), graph, node, nullptr, dependencies_of(node), std::move(operation));
}

template <NodeKind kKind, class... Rest>
CUresult add_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count, Rest... rest) {
  DriverCall call(Role::kEditGraph, {.graph = graph, .work = Describe<kKind>::kind(rest...)});
  if (call.forward(node, graph, dependencies, count, rest...))
    log_added(call, graph, *node, Describe<kKind>::from(rest...));
  return call.finish();
}

inline CUresult add_node_with_edges(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                                    const CUgraphEdgeData* edges, size_t count, const CUgraphNodeParams* params) {
  DriverCall call(Role::kEditGraph, {.graph = graph, .work = Describe<NodeKind::kUnknown>::kind(params)});
  if (call.forward(node, graph, dependencies, edges, count, params))
    log_added(call, graph, *node, operation_of(*params));
  return call.finish();
}

template <NodeKind kKind, class... Rest>
CUresult set_node(CUgraphNode node, Rest... rest) {
  DriverCall call(Role::kEditGraph, {.node = node, .work = Describe<kKind>::kind(rest...)});
  if (call.forward(node, rest...)) log_node_changed(call.site(), nullptr, node, Describe<kKind>::from(rest...));
  return call.finish();
}

// Copying attributes needs no such hook: the driver refuses that for a device-updatable node.
inline CUresult set_kernel_attribute(CUgraphNode node, CUkernelNodeAttrID id, const CUkernelNodeAttrValue* value) {
  DriverCall call(Role::kEditGraph, {.node = node, .work = NodeKind::kKernel});
  if (call.forward(node, id, value) && makes_updatable(id, *value)) log(events::NodeMadeUpdatable{handle_of(node)});
  return call.finish();
}

inline CUresult remove_node(CUgraphNode node) {
  DriverCall call(Role::kEditGraph, {.node = node});
  if (call.forward(node)) {
    note_node_removed(node);
    log(events::NodeRemoved{call.site(), handle_of(node)});
  }
  return call.finish();
}

inline void log_edges(DriverCall& call, const CUgraphNode* from, const CUgraphNode* to, const CUgraphEdgeData* edges,
                      size_t count, bool added) {
  for (size_t index = 0; index < count; ++index) {
    const bool programmatic = edges != nullptr && edges[index].type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
    log(events::EdgeChanged{call.site(), {handle_of(from[index]), programmatic}, handle_of(to[index]), added});
  }
}

template <bool kAdded>
CUresult change_edges(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, size_t count) {
  DriverCall call(Role::kEditGraph, {.graph = graph});
  if (call.forward(graph, from, to, count)) log_edges(call, from, to, nullptr, count, kAdded);
  return call.finish();
}

template <bool kAdded>
CUresult change_typed_edges(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, const CUgraphEdgeData* edges,
                            size_t count) {
  DriverCall call(Role::kEditGraph, {.graph = graph});
  if (call.forward(graph, from, to, edges, count)) log_edges(call, from, to, edges, count, kAdded);
  return call.finish();
}

}  // namespace graphlint::recorder::hooks
