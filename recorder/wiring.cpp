// Joins the adapters and the probes to the hooks, and all to the core.
#include <pthread.h>

#include <tuple>

#include "recorder/adapters/cupy.h"
#include "recorder/adapters/cupy_kernels.h"
#include "recorder/adapters/python_collector.h"
#include "recorder/adapters/python_raise.h"
#include "recorder/adapters/torch/allocators.h"
#include "recorder/adapters/torch/operators.h"
#include "recorder/adapters/triton/kernels.h"
#include "recorder/core/threads.h"
#include "recorder/core/wanted_probes.h"
#include "recorder/driver/captures.h"
#include "recorder/driver/entry_points.h"
#include "recorder/driver/host_memory.h"
#include "recorder/driver/listeners.h"
#include "recorder/probes/progress/probe.h"
#include "recorder/probes/progress/watch.h"

namespace graphlint::recorder {
namespace {

void start_afresh_in_child() {
  forget_this_thread();
  forget_call_names();
  forget_captures();
  forget_host_memory();
}

__attribute__((constructor)) void follow_forks() { pthread_atfork(nullptr, nullptr, start_afresh_in_child); }

}  // namespace

void listeners::on_driver_ready() {
  torch::attach();
  python_raise::attach();
  python_collector::attach_soon();
}

void listeners::on_capture_began() {
  python_raise::on_capture_began();
  torch::on_capture_began();
}

void listeners::on_work() { torch::log_operator(); }

void listeners::on_failure() {
  if (is_wanted(events::Probe::kProgress)) progress::log_positions();
}

void listeners::on_handover(const Handover& handover) {
  if (is_wanted(events::Probe::kProgress)) return progress::complete_with_markers(handover);
  std::ignore = handover.complete();
}

void listeners::on_exec_destruction(CUgraphExec exec, const std::function<bool()>& forward) {
  if (is_wanted(events::Probe::kProgress)) return progress::destroy(exec, forward);
  forward();
}

KernelDeclarations listeners::on_module_loaded(const char* path) {
  KernelDeclarations kernels = triton::declare_loaded_kernels(path);
  return kernels.empty() ? cupy::declare_loaded_kernels() : kernels;
}

void listeners::on_extension_load(const char* init_function) {
  cupy::on_extension_load(init_function);
  if (torch::is_main_extension(init_function) || cupy::is_imported()) python_collector::attach_now();
}

}  // namespace graphlint::recorder
