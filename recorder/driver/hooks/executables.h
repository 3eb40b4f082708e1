// Hooks that instantiate, update and launch executable graphs.
#pragma once

#include "recorder/driver/hidden_nodes.h"
#include "recorder/driver/hooks/graphs.h"
#include "recorder/driver/host_memory.h"
#include "recorder/driver/listeners.h"
#include "recorder/driver/pinned_reads.h"

namespace graphlint::recorder::hooks {

template <class Log, class... Arguments>
void hand_over(DriverCall& call, Handover handover, Log log_success, Arguments... arguments) {
  const auto forward = [&] { return call.forward(arguments...); };
  handover.forward = std::cref(forward);
  handover.log = std::cref(log_success);
  call.is_recorded() ? listeners::on_handover(handover) : static_cast<void>(forward());
}

template <class... Rest>
void instantiate(DriverCall& call, cuuint64_t flags, CUgraphExec* exec, CUgraph graph, Rest... rest) {
  const bool is_for_device = (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0;
  const auto log_success = [&] {
    pinned_reads::on_graph_taken(*exec, graph);
    log(events::Instantiated{call.site(), handle_of(*exec), handle_of(graph),
                             (flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH) != 0, is_for_device,
                             count_nodes(graph)});
  };
  hand_over(call,
            {is_for_device ? Handover::Kind::kInstantiationForDevice : Handover::Kind::kInstantiation, graph, exec},
            log_success, exec, graph, rest...);
}

inline CUresult instantiate_with_flags(CUgraphExec* exec, CUgraph graph, cuuint64_t flags) {
  DriverCall call(Role::kInstantiate, {.graph = graph});
  instantiate(call, flags, exec, graph, flags);
  return call.finish();
}

inline CUresult instantiate_with_log(CUgraphExec* exec, CUgraph graph, CUgraphNode* failed_node, char* text,
                                     size_t size) {
  DriverCall call(Role::kInstantiate, {.graph = graph});
  instantiate(call, 0, exec, graph, failed_node, text, size);
  if (failed_node != nullptr) call.subject().node = *failed_node;
  return call.finish();
}

inline CUresult instantiate_with_params(CUgraphExec* exec, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS* params) {
  DriverCall call(Role::kInstantiate, {.graph = graph});
  instantiate(call, params != nullptr ? params->flags : 0, exec, graph, params);
  if (params != nullptr) call.subject() = {.graph = graph, .node = params->hErrNode_out, .reason = params->result_out};
  return call.finish();
}

template <class... Rest>
void update(DriverCall& call, std::array<CUgraphNode*, 2> blamed, CUgraphExec exec, CUgraph graph, Rest... rest) {
  const auto log_success = [&] {
    pinned_reads::on_graph_taken(exec, graph);
    log(events::ExecUpdated{call.site(), handle_of(exec), handle_of(graph)});
  };
  hand_over(call, {Handover::Kind::kUpdate, graph, &exec, nullptr, blamed}, log_success, exec, graph, rest...);
}

inline CUresult update_exec(CUgraphExec exec, CUgraph graph, CUgraphExecUpdateResultInfo* info) {
  DriverCall call(Role::kUpdateExec, {.graph = graph, .exec = exec});
  using Blamed = std::array<CUgraphNode*, 2>;
  update(call, info != nullptr ? Blamed{&info->errorNode, &info->errorFromNode} : Blamed{}, exec, graph, info);
  if (info != nullptr) call.subject() = {.graph = graph, .exec = exec, .node = info->errorNode, .reason = info->result};
  return call.finish();
}

inline CUresult update_exec_v1(CUgraphExec exec, CUgraph graph, CUgraphNode* failed_node,
                               CUgraphExecUpdateResult* reason) {
  DriverCall call(Role::kUpdateExec, {.graph = graph, .exec = exec});
  update(call, {failed_node}, exec, graph, failed_node, reason);
  if (failed_node != nullptr) call.subject().node = *failed_node;
  if (reason != nullptr) call.subject().reason = *reason;
  return call.finish();
}

// The child graph among a setter's arguments, if there is one.
inline CUgraph child_in(CUgraph child) { return child; }
inline CUgraph child_in(const CUgraphNodeParams* params) {
  return params != nullptr && params->type == CU_GRAPH_NODE_TYPE_GRAPH ? params->graph.graph : nullptr;
}
template <class... Rest>
CUgraph child_in(Rest... /*rest*/) {
  return nullptr;
}

// Likewise the kernel.
inline void* kernel_in(const CUDA_KERNEL_NODE_PARAMS_v1* params) { return params != nullptr ? params->func : nullptr; }
inline void* kernel_in(const CUDA_KERNEL_NODE_PARAMS_v2* params) {
  return params != nullptr ? function_or_kernel(*params) : nullptr;
}
inline void* kernel_in(const CUgraphNodeParams* params) {
  return params != nullptr && params->type == CU_GRAPH_NODE_TYPE_KERNEL ? function_or_kernel(params->kernel) : nullptr;
}
template <class... Rest>
void* kernel_in(Rest... /*rest*/) {
  return nullptr;
}

template <class Log, class... Rest>
void change_exec(DriverCall& call, Log log_success, CUgraphExec exec, CUgraphNode node, Rest... rest) {
  const auto run = [&] { return call.forward(exec, node, rest...) && (log_success(), true); };
  listeners::wants_to_run_calls() && call.is_recorded()
      ? listeners::run_exec_change(exec, kernel_in(rest...), std::cref(run))
      : static_cast<void>(run());
}

template <NodeKind kKind, class... Rest>
CUresult set_exec_node(CUgraphExec exec, CUgraphNode node, Rest... rest) {
  DriverCall call(Role::kUpdateExec, {.exec = exec, .node = node, .work = Describe<kKind>::kind(rest...)});
  const auto log_success = [&] { log_node_changed(call.site(), exec, node, Describe<kKind>::from(rest...)); };
  if (CUgraph child = child_in(rest...)) {
    hand_over(call, {Handover::Kind::kChildUpdate, child, &exec, node}, log_success, exec, node, rest...);
  } else {
    change_exec(call, log_success, exec, node, rest...);
  }
  return call.finish();
}

inline CUresult enable_node(CUgraphExec exec, CUgraphNode node, unsigned enabled) {
  DriverCall call(Role::kUpdateExec, {.exec = exec, .node = node});
  const auto log_success = [&] {
    log(events::NodeEnabled{call.site(), handle_of(exec), handle_of(node), enabled != 0});
    listeners::on_node_enabled(exec, node, enabled != 0);
  };
  change_exec(call, log_success, exec, node, enabled);
  return call.finish();
}

inline CUresult destroy_exec(CUgraphExec exec) {
  DriverCall call(Role::kUseExec, {.exec = exec});
  const auto forward = [&] { return call.forward(exec); };
  if (call.is_recorded()) {
    pinned_reads::on_exec_destroyed(exec);
    log(events::ExecDestroyed{call.site(), handle_of(exec)});
  }
  call.is_recorded() ? listeners::on_exec_destruction(exec, forward) : static_cast<void>(forward());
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
    pinned_reads::before_launch(exec, target);
    listeners::before_launch(exec, target);
    log(events::GraphLaunched{call.site(), handle_of(exec), handle_of(target)});
  }
  const auto run = [&] {
    const bool has_succeeded = call.forward(exec, stream);
    if (call.is_recorded()) listeners::after_launch(has_succeeded);
    return has_succeeded;
  };
  listeners::wants_to_run_calls() && call.is_recorded() ? listeners::run_launch(exec, target, std::cref(run))
                                                        : static_cast<void>(run());
  return call.finish();
}

}  // namespace graphlint::recorder::hooks
