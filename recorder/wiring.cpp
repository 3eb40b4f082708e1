// Joins the adapters and the probes to the hooks, and all to the core.
#include <pthread.h>

#include <tuple>

#include "recorder/adapters/cupy.h"
#include "recorder/adapters/cupy_arrays.h"
#include "recorder/adapters/cupy_kernels.h"
#include "recorder/adapters/python_collector.h"
#include "recorder/adapters/python_raise.h"
#include "recorder/adapters/python_steps.h"
#include "recorder/adapters/torch/allocators.h"
#include "recorder/adapters/torch/operators.h"
#include "recorder/adapters/triton/kernels.h"
#include "recorder/core/session.h"
#include "recorder/core/threads.h"
#include "recorder/core/wanted_probes.h"
#include "recorder/driver/captures.h"
#include "recorder/driver/entry_points.h"
#include "recorder/driver/host_memory.h"
#include "recorder/driver/listeners.h"
#include "recorder/driver/operations.h"
#include "recorder/driver/pinned_reads.h"
#include "recorder/probes/executables.h"
#include "recorder/probes/footprints/gauge.h"
#include "recorder/probes/footprints/graph_buffers.h"
#include "recorder/probes/footprints/held_graphs.h"
#include "recorder/probes/footprints/patches.h"
#include "recorder/probes/footprints/pending.h"
#include "recorder/probes/footprints/probe.h"
#include "recorder/probes/memory.h"
#include "recorder/probes/progress/watch.h"
#include "recorder/probes/values/probe.h"
#include "recorder/probes/values/requests.h"

namespace graphlint::recorder {
namespace {

void reset_parts_in_child() {
  forget_this_thread();
  forget_call_names();
  forget_captures();
  forget_host_memory();
}

__attribute__((constructor)) void follow_forks() { pthread_atfork(nullptr, nullptr, reset_parts_in_child); }

__attribute__((destructor)) void end_with_process() { listeners::on_exit(); }

void read_values(CUstream stream, const events::Operation& operation, bool is_synchronous_api) {
  cupy::announce_arrays(operation);
  values::on_eager_work(stream, operation, values::OperatorCall{torch::logged_builtin_call()}, is_synchronous_api);
}

bool wants_footprints() { return is_wanted(events::Probe::kFootprints); }

bool adds_nodes() { return is_wanted(events::Probe::kProgress) || is_wanted(events::Probe::kValues); }

void complete(const Handover& handover) {
  if (adds_nodes()) return probes::complete_with_probes(handover);
  std::ignore = handover.complete();
}

}  // namespace

void listeners::before_driver_starts() {
  if (wants_footprints()) footprints::subscribe();
}

void listeners::on_driver_ready() {
  torch::attach();
  python_raise::attach();
  python_collector::attach_soon();
  python_steps::attach_soon();
}

void listeners::on_capture_began() {
  python_raise::on_capture_began();
  torch::on_capture_began();
}

void listeners::on_step_began() { torch::on_step_began(); }

void listeners::on_work() {
  if (wants_tensors()) torch::watch_throughout();
  torch::log_operator();
}

void listeners::on_eager_work(CUstream stream, const KernelLaunch& launch) {
  if (wants_tensors()) read_values(stream, operation_of(launch), false);
}

void listeners::on_eager_work(CUstream stream, const events::WorkIssued& work) {
  if (wants_tensors()) read_values(stream, {.kind = work.kind, .regions = work.regions}, work.synchronous_api);
  if (wants_to_run_calls()) footprints::on_eager_work(stream, work);
}

void listeners::on_node(CUgraphNode node, const events::Operation& operation, CUstream stream, CUgraphExec exec) {
  pinned_reads::on_node(node, operation, exec);
  if (wants_footprints()) footprints::note_graph_buffers(operation);
  if (!wants_tensors()) return;
  cupy::announce_arrays(operation);
  if (exec != nullptr) return values::on_node_set(exec, node, operation);
  values::on_node(node, operation, values::OperatorCall{stream != nullptr ? torch::logged_builtin_call() : 0});
}

void listeners::on_node_copied(CUgraphNode original, CUgraphNode copy) {
  pinned_reads::on_node_copied(original, copy);
  if (wants_tensors()) values::on_node_copied(original, copy);
}

void listeners::on_node_enabled(CUgraphExec exec, CUgraphNode node, bool is_enabled) {
  if (wants_tensors()) values::on_node_enabled(exec, node, is_enabled);
}

void listeners::on_memory(const events::Allocated& allocated) {
  if (wants_tensors() || wants_footprints()) probes::note_memory(allocated);
  if (wants_tensors()) values::on_allocated(allocated);
  if (wants_footprints()) footprints::note_area(allocated);
}

void listeners::on_memory(const events::Released& released) {
  if (wants_tensors() || wants_footprints()) probes::note_memory(released);
  if (wants_footprints()) footprints::forget_graph_buffer(released.address);
}

bool listeners::wants_tensors() { return is_wanted(events::Probe::kValues); }

void listeners::on_tensor(const events::Tensor& tensor) { probes::note_tensor(tensor); }

void listeners::on_operator_end(const OperatorTensors& tensors) { values::on_operator_end(tensors); }

void listeners::on_synchronized() {
  if (wants_tensors()) values::on_synchronized();
}

void listeners::on_stream_ending(CUstream stream) {
  if (wants_tensors()) values::on_stream_destroyed(stream);
  if (wants_to_run_calls()) footprints::before_stream_ends(stream);
}

void listeners::on_exit() {
  if (const Recording recording; recording && wants_tensors()) values::collect_the_rest();
}

void listeners::on_failure(CUresult result) {
  if (is_wanted(events::Probe::kProgress)) progress::log_positions();
  if (wants_tensors() && is_device_fault(static_cast<events::Result>(result))) values::collect_the_rest();
}

void listeners::before_launch(CUgraphExec exec, CUstream stream) {
  if (wants_tensors()) values::before_launch(exec, stream);
}

void listeners::after_launch(bool has_succeeded) {
  if (wants_tensors()) values::after_launch(has_succeeded);
}

bool listeners::wants_to_run_calls() { return footprints::is_subscribed(); }

void listeners::run_kernel(CUstream stream, const KernelLaunch& launch, const Run& run) {
  footprints::run_kernel(stream, launch, run);
}

void listeners::run_launch(CUgraphExec exec, CUstream stream, const Run& run) {
  footprints::run_launch(exec, stream, run);
}

void listeners::run_exec_change(CUgraphExec exec, void* new_kernel, const Run& run) {
  footprints::run_exec_change(exec, new_kernel, run);
}

void listeners::run_capture_start(const Run& run) { footprints::run_capture_start(run); }

bool listeners::takes_over_destruction(CUgraph graph) {
  return wants_to_run_calls() && footprints::defer_destruction(graph);
}

void listeners::on_handover(const Handover& handover) {
  wants_to_run_calls() ? footprints::run_handover(handover, complete) : complete(handover);
}

void listeners::on_exec_destruction(CUgraphExec exec, const std::function<bool()>& forward) {
  if (wants_to_run_calls()) footprints::forget(exec);
  if (adds_nodes()) return probes::destroy(exec, forward);
  forward();
}

KernelDeclarations listeners::on_module_loaded(const char* path) {
  KernelDeclarations kernels = triton::declare_loaded_kernels(path);
  return kernels.empty() ? cupy::declare_loaded_kernels() : kernels;
}

void listeners::on_extension_load(const char* init_function) {
  cupy::on_extension_load(init_function);
  if (!torch::is_main_extension(init_function) && !cupy::is_imported()) return;
  python_collector::attach_now();
  python_steps::attach_now();
}

}  // namespace graphlint::recorder
