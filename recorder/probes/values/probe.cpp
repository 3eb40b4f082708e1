#include "recorder/probes/values/probe.h"

#include <algorithm>
#include <unordered_map>

#include "recorder/core/session.h"
#include "recorder/core/stacks.h"
#include "recorder/core/threads.h"
#include "recorder/driver/allocations.h"
#include "recorder/driver/contexts.h"
#include "recorder/probes/memory.h"
#include "recorder/probes/values/launches.h"

namespace graphlint::recorder::values {
namespace {

// An operator's tensors are read behind the thread's latest work, which may be that of an operator that it called.
struct ThreadsWork {
  CUstream stream = nullptr;
  CUgraphNode node = nullptr;  // unless it ran at once
  bool is_known_done = false;  // so the program may free or overwrite its operands from any stream
  std::unordered_map<OperatorCall, CUgraphNode> first_nodes;

  void note(CUstream on, CUgraphNode made, OperatorCall call) {
    stream = on;
    node = made;
    is_known_done = false;
    if (call != OperatorCall::kNone) first_nodes.try_emplace(call, made);
  }
};

struct OpenLaunch {
  std::shared_ptr<Plan> plan;
  CUgraphExec exec = nullptr;
  CUstream stream = nullptr;
  std::optional<Request> request;
};

bool launch_jobs(const Kernels& kernels, CUstream stream, const Scans& scans, CUdeviceptr slots) {
  const std::vector<Job> jobs = scans.jobs();
  for (std::size_t first = 0; first < jobs.size(); first += kJobsInArguments) {
    const std::size_t end = std::min(first + kJobsInArguments, jobs.size());
    JobsInArguments work{{0, static_cast<std::uint32_t>(end - first), jobs[first].first_slot,
                          end < jobs.size() ? jobs[end].first_slot : scans.run_since({}).end_slot},
                         {}};
    std::ranges::copy(std::span(jobs).subspan(first, end - first), work.jobs);
    if (!probes::launch(kernels.scan, blocks_for(work.run.end_slot - work.run.first_slot), kThreads, stream, slots,
                        work))
      return false;
  }
  return true;
}

void read_now(CUstream stream, const Targets& targets, std::uint64_t call) {
  if (targets.empty()) return;
  refresh_current_context();
  const auto scans = std::make_shared<Scans>(this_thread().context);
  {
    const std::lock_guard lock(recorder_mutex());
    scans->add(0, targets);
  }
  if (scans->words() == 0) return;
  const Kernels kernels = kernels_of_current_context();
  const probes::WordsRef slots = kernels.result == CUDA_SUCCESS ? take_slots(scans->words()) : nullptr;
  if (!slots) return;
  if (!launch_jobs(kernels, stream, *scans, slots->device))
    return report_blind_spot("the values probe could not follow eager work into its stream");
  submit(events::ValuesAsked{.call = call}, stream, {scans, slots, is_among_chosen_launches()});
  if (thread_state<ThreadsWork>().is_known_done) wait_for(*slots);
}

bool copies_to_pageable(const events::Operation& operation) {
  return std::ranges::any_of(operation.regions, [](const events::Region& region) {
    return region.direction == events::Region::Direction::kWrite && !is_near_allocation(region.address);
  });
}

}  // namespace

// Loading code can wait for running kernels, which could be waiting for the program. So it comes before any of them.
void on_allocated(const events::Allocated& allocated) {
  if (allocated.kind == events::MemoryKind::kBlock || this_thread().context == events::ContextId::kNone) return;
  note_graphs_exist();
  kernels_of_current_context();
}

void on_eager_work(CUstream stream, const events::Operation& operation, OperatorCall call, bool is_synchronous_api) {
  ThreadsWork& work = thread_state<ThreadsWork>();
  work.note(stream, nullptr, call);
  work.is_known_done =
      operation.kind == events::NodeKind::kCopy && (is_synchronous_api || copies_to_pageable(operation));
  if (call == OperatorCall::kNone) read_now(stream, targets_of(operation), 0);
}

void on_node(CUgraphNode node, const events::Operation& operation, OperatorCall call) {
  const bool is_allocation = operation.kind == events::NodeKind::kAllocation;
  if (is_allocation) {
    const events::Region& range = operation.regions.front();
    probes::note_memory(
        events::Allocated{.kind = events::MemoryKind::kGraph, .address = range.address, .size = range.width});
  }
  if (operation.kind == events::NodeKind::kConditional &&
      static_cast<events::ConditionalKind>(operation.value) == events::ConditionalKind::kWhile)
    report_blind_spot("the values probe sees only the last round of a conditional loop");
  const bool is_work = operation.kind <= events::NodeKind::kMemset;
  if (is_work) thread_state<ThreadsWork>().note(nullptr, node, call);
  set_targets(node, is_work && call != OperatorCall::kNone ? NodeTargets{} : node_targets_of(operation));
}

void on_node_set(CUgraphExec exec, CUgraphNode node, const events::Operation& operation) {
  if (const auto plan = plan_of(exec)) plan->set_node(node, node_targets_of(operation));
}

void on_node_copied(CUgraphNode original, CUgraphNode copy) { set_targets(copy, targets_of(original)); }

void on_node_enabled(CUgraphExec exec, CUgraphNode node, bool is_enabled) {
  if (const auto plan = plan_of(exec)) plan->enable_node(node, is_enabled);
}

void on_operator_end(const OperatorTensors& tensors) {
  ThreadsWork& work = thread_state<ThreadsWork>();
  const auto first = work.first_nodes.extract(OperatorCall{tensors.call});
  if (!first) return;
  if (work.node == nullptr) return read_now(work.stream, targets_of(tensors), tensors.call);
  add_targets(first.mapped() != nullptr ? first.mapped() : work.node, work.node, targets_of(tensors));
}

void on_synchronized() {
  thread_state<ThreadsWork>().is_known_done = true;
  collect();
}

void on_stream_destroyed(CUstream stream) {
  if (ThreadsWork& work = thread_state<ThreadsWork>(); work.stream == stream) work.first_nodes.clear();
}

void before_launch(CUgraphExec exec, CUstream stream) {
  const auto plan = plan_of(exec);
  thread_state<OpenLaunch>() = {plan, exec, stream, plan ? plan->open(stream) : std::nullopt};
}

void after_launch(bool has_succeeded) {
  OpenLaunch launch = std::exchange(thread_state<OpenLaunch>(), {});
  if (launch.plan) launch.plan->close(launch.stream, std::move(launch.request), has_succeeded ? launch.exec : nullptr);
}

}  // namespace graphlint::recorder::values
