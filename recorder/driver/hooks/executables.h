// Hooks that instantiate, update and launch executable graphs.
#pragma once

#include "recorder/driver/hooks/graphs.h"
#include "recorder/driver/host_memory.h"

namespace graphlint::recorder::hooks {

inline void log_instantiated(DriverCall& call, CUgraphExec exec, CUgraph graph, cuuint64_t flags) {
  size_t count = 0;
  driver().graph_nodes(graph, nullptr, &count);
  log(events::Instantiated{call.site(), handle_of(exec), handle_of(graph),
                           (flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH) != 0,
                           (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0, count});
}

inline CUresult instantiate_with_flags(CUgraphExec* exec, CUgraph graph, cuuint64_t flags) {
  DriverCall call(Role::kInstantiate, {.graph = graph});
  if (call.forward(exec, graph, flags)) log_instantiated(call, *exec, graph, flags);
  return call.finish();
}

inline CUresult instantiate_with_log(CUgraphExec* exec, CUgraph graph, CUgraphNode* failed_node, char* text,
                                     size_t size) {
  DriverCall call(Role::kInstantiate, {.graph = graph});
  if (call.forward(exec, graph, failed_node, text, size)) log_instantiated(call, *exec, graph, 0);
  if (failed_node != nullptr) call.subject().node = *failed_node;
  return call.finish();
}

inline CUresult instantiate_with_params(CUgraphExec* exec, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS* params) {
  DriverCall call(Role::kInstantiate, {.graph = graph});
  const bool succeeded = call.forward(exec, graph, params);
  if (params == nullptr) return call.finish();
  if (succeeded) log_instantiated(call, *exec, graph, params->flags);
  call.subject() = {.graph = graph, .node = params->hErrNode_out, .reason = params->result_out};
  return call.finish();
}

inline CUresult update_exec(CUgraphExec exec, CUgraph graph, CUgraphExecUpdateResultInfo* info) {
  DriverCall call(Role::kUpdateExec, {.graph = graph, .exec = exec});
  if (call.forward(exec, graph, info)) log(events::ExecUpdated{call.site(), handle_of(exec), handle_of(graph)});
  if (info != nullptr) call.subject() = {.graph = graph, .exec = exec, .node = info->errorNode, .reason = info->result};
  return call.finish();
}

inline CUresult update_exec_v1(CUgraphExec exec, CUgraph graph, CUgraphNode* failed_node,
                               CUgraphExecUpdateResult* reason) {
  DriverCall call(Role::kUpdateExec, {.graph = graph, .exec = exec});
  if (call.forward(exec, graph, failed_node, reason))
    log(events::ExecUpdated{call.site(), handle_of(exec), handle_of(graph)});
  if (failed_node != nullptr) call.subject().node = *failed_node;
  if (reason != nullptr) call.subject().reason = *reason;
  return call.finish();
}

template <NodeKind kKind, class... Rest>
CUresult set_exec_node(CUgraphExec exec, CUgraphNode node, Rest... rest) {
  DriverCall call(Role::kUpdateExec, {.exec = exec, .node = node, .work = Describe<kKind>::kind(rest...)});
  if (call.forward(exec, node, rest...)) log_node_changed(call.site(), exec, node, Describe<kKind>::from(rest...));
  return call.finish();
}

inline CUresult enable_node(CUgraphExec exec, CUgraphNode node, unsigned enabled) {
  DriverCall call(Role::kUpdateExec, {.exec = exec, .node = node});
  if (call.forward(exec, node, enabled))
    log(events::NodeEnabled{call.site(), handle_of(exec), handle_of(node), enabled != 0});
  return call.finish();
}

inline CUresult destroy_exec(CUgraphExec exec) {
  DriverCall call(Role::kUseExec, {.exec = exec});
  if (call.is_recorded()) log(events::ExecDestroyed{call.site(), handle_of(exec)});
  call.forward(exec);
  return call.finish();
}

inline CUresult upload_exec(CUgraphExec exec, CUstream stream) {
  DriverCall call(Role::kUseExec, {.exec = exec});
  call.on(stream);
  call.forward(exec, stream);
  return call.finish();
}

// Logged first, because a replay from freed memory can crash inside the driver.
inline CUresult launch_exec(CUgraphExec exec, CUstream stream) {
  DriverCall call(Role::kLaunchGraph, {.exec = exec});
  CUstream target = call.on(stream);
  if (call.is_recorded()) {
    check_watched_host_memory();
    log(events::GraphLaunched{call.site(), handle_of(exec), handle_of(target)});
  }
  call.forward(exec, stream);
  return call.finish();
}

}  // namespace graphlint::recorder::hooks
