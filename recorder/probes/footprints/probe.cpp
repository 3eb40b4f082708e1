#include "recorder/probes/footprints/probe.h"

#include <algorithm>
#include <mutex>

#include "recorder/core/session.h"
#include "recorder/core/wanted_probes.h"
#include "recorder/driver/captures.h"
#include "recorder/probes/commands.h"
#include "recorder/probes/footprints/gauge.h"
#include "recorder/probes/footprints/graph_buffers.h"
#include "recorder/probes/footprints/held_graphs.h"
#include "recorder/probes/footprints/patches.h"
#include "recorder/probes/footprints/pending.h"
#include "recorder/probes/outline.h"

namespace graphlint::recorder::footprints {
namespace {

// Eager work is watched for this many kernels after an instantiation or a chosen launch, and so many are measured.
constexpr unsigned kWatchedKernels = 4096, kMeasuredKernels = 256;

struct MeasuredExec {
  Modules modules{};
  // An executable stores the registers that its kernels need. These modules were not patched when it did so, and
  // it would fault if they were now.
  Modules unprepared{};
  std::shared_ptr<HeldGraph> graph{};  // null once no more of its launches will be measured
  std::uint64_t launches = 0;
};

struct Measuring {
  std::unordered_map<CUgraphExec, MeasuredExec> execs;
  std::multiset<CUmodule> barred;   // once for each executable that has it among its unprepared
  std::set<void*> waiting_kernels;  // that did not end while they were measured
  unsigned kernels_to_watch = 0, kernels_to_measure = 0;

  void watch_eager_work(bool is_wanted) {
    kernels_to_watch = is_wanted ? kWatchedKernels : 0;
    kernels_to_measure = kMeasuredKernels;
  }
};

// Whoever has the turn can patch and measure, while other threads' launches wait. It guards Measuring too.
constinit std::mutex turn_mutex;
using Turn = std::unique_lock<std::mutex>;

void report_left_out() {
  report_blind_spot(
      "the footprints probe left out work that waits for later work, or came during such work or a long capture");
}

// What is not measured may block in the driver, so it runs outside the turn.
template <class Call>
void run_after(Turn& turn, Call call) {
  const CallInProgress in_progress;
  turn.unlock();
  call();
}

bool launch_unmeasured(Turn& turn, CUstream stream, const listeners::Run& run) {
  bool is_launched = false;
  run_after(turn, [&] {
    is_launched = run();
    if (is_launched) note_launched(stream);
  });
  return is_launched;
}

// Less those that a live executable could not run with. False if the device did not come to rest.
bool try_to_patch(Modules modules) {
  const Measuring& measuring = process_state<Measuring>();
  std::erase_if(modules, [&measuring](CUmodule module) {
    const bool is_barred = measuring.barred.contains(module) && can_patch_any({module});
    if (is_barred)
      report_blind_spot(
          "the footprints probe left out kernels that also belong to a graph which was changed, or made, while they "
          "could not be patched");
    return is_barred;
  });
  const Waited waited = can_patch_any(modules) || !is_any_patched() ? wait_for_rest() : wait_for_pending();
  if (waited == Waited::kGaveUp) report_left_out();
  if (waited != Waited::kDone) return false;
  prepare_gauge();
  patch(modules);
  return true;
}

// Patched code that is not measured is only slow, so this does not even wait for a capture to end.
bool try_to_unpatch() {
  if (!is_any_patched() || any_capture_is_open() || wait_for_rest() != Waited::kDone) return false;
  unpatch_all();
  return true;
}

Modules modules_in(CUgraph graph) {
  Modules modules;
  for (CUgraphNode node : probes::Outline(graph).all_nodes()) {
    CUgraphNodeType type{};
    CUDA_KERNEL_NODE_PARAMS_v2 params{};
    if (driver().node_type(node, &type) == CUDA_SUCCESS && type == CU_GRAPH_NODE_TYPE_KERNEL &&
        driver().kernel_node(node, &params) == CUDA_SUCCESS)
      modules.insert(module_of(function_or_kernel(params)));
  }
  return modules;
}

// Ahead of any call that writes kernels into the executable.
void prepare(MeasuredExec& exec, const Modules& added) {
  exec.modules.insert(added.begin(), added.end());
  if (exec.graph && can_patch_any(exec.modules) && !try_to_patch(exec.modules)) exec.graph = nullptr;
  for (CUmodule module : exec.modules) {
    if (!is_patched(module) && exec.unprepared.insert(module).second) process_state<Measuring>().barred.insert(module);
  }
}

void lift_bars(const MeasuredExec& exec) {
  std::multiset<CUmodule>& barred = process_state<Measuring>().barred;
  for (CUmodule module : exec.unprepared) barred.erase(barred.find(module));
}

void forget_in_turn(CUgraphExec exec) {
  if (const auto entry = process_state<Measuring>().execs.extract(exec)) lift_bars(entry.mapped());
}

void change(CUgraphExec exec, const Modules& added, const std::function<void()>& call) {
  Turn turn(turn_mutex);
  auto& execs = process_state<Measuring>().execs;
  if (const auto known = execs.find(exec); known != execs.end()) prepare(known->second, added);
  run_after(turn, call);
}

// Patched kernels need more registers, which a cooperative one may not get. So a refusal is tried again without.
void instantiate_patched(Handover handover, void (*complete)(const Handover&)) {
  bool has_succeeded = false;
  handover.log = [&has_succeeded, log_success = handover.log] {
    has_succeeded = true;
    log_success();
  };
  MeasuredExec exec{modules_in(handover.graph)};
  Turn turn(turn_mutex);
  if (handover.kind == Handover::Kind::kInstantiationForDevice) {
    report_blind_spot("the probes leave out graphs that can be launched from the device");
    never_patch(exec.modules);
    if (std::ranges::any_of(exec.modules, is_patched)) try_to_unpatch();
  } else {
    exec.graph = hold(handover.graph);
  }
  prepare(exec, {});
  run_after(turn, [&] { complete(handover); });
  turn.lock();
  if (!has_succeeded && try_to_unpatch()) {
    exec.graph = nullptr;
    prepare(exec, {});
    run_after(turn, [&] { complete(handover); });
    turn.lock();
    if (has_succeeded) report_blind_spot("the footprints probe left out a graph that the driver refuses when patched");
  }
  if (!has_succeeded) return lift_bars(exec);
  forget_in_turn(*handover.exec);  // it may have gone with its context
  Measuring& measuring = process_state<Measuring>();
  measuring.watch_eager_work(wanted_probes().first_launch == 1);
  measuring.execs[*handover.exec] = std::move(exec);
}

}  // namespace

void run_kernel(CUstream stream, const KernelLaunch& launch, const listeners::Run& run) {
  if (!probes::runs_work_at_once(stream)) return static_cast<void>(run());
  Turn turn(turn_mutex);
  Measuring& measuring = process_state<Measuring>();
  const bool is_watched = measuring.kernels_to_watch != 0;
  is_watched ? static_cast<void>(--measuring.kernels_to_watch) : static_cast<void>(try_to_unpatch());
  CUmodule module = is_watched || is_any_patched() ? module_of(launch.kernel) : nullptr;
  const bool is_wanted = is_watched && module != nullptr && !measuring.waiting_kernels.contains(launch.kernel) &&
                         points_at_graph_buffer(launch);
  if (is_wanted && (is_patched(module) || can_patch_any({module})) && try_to_patch({module}) && is_patched(module)) {
    if (--measuring.kernels_to_measure == 0) measuring.kernels_to_watch = 0;
    const Outcome outcome = measure(nullptr, stream, run);
    if (outcome == Outcome::kNeverEnded) {
      measuring.waiting_kernels.insert(launch.kernel);
      report_left_out();
    }
    if (outcome != Outcome::kRefused) return;
  } else if (launch_unmeasured(turn, stream, run)) {
    return;
  } else {
    turn.lock();
  }
  if (is_patched(module) && try_to_unpatch() && launch_unmeasured(turn, stream, run)) never_patch({module});
}

void run_launch(CUgraphExec exec, CUstream stream, const listeners::Run& run) {
  if (!probes::runs_work_at_once(stream)) return static_cast<void>(run());
  Turn turn(turn_mutex);
  Measuring& measuring = process_state<Measuring>();
  const auto known = measuring.execs.find(exec);
  if (known == measuring.execs.end()) return static_cast<void>(launch_unmeasured(turn, stream, run));
  MeasuredExec& own = known->second;
  const std::uint64_t number = ++own.launches, first = wanted_probes().first_launch;
  measuring.watch_eager_work(own.graph && number + 1 >= first);
  if (own.graph && number >= first && try_to_patch(own.modules)) {
    const bool has_ended = measure(exec, stream, run) != Outcome::kNeverEnded;
    if (!has_ended) report_left_out();
    if (!has_ended || number >= wanted_probes().last_measured_launch) own.graph = nullptr;
    return;
  }
  if (number >= wanted_probes().last_measured_launch) own.graph = nullptr;
  try_to_unpatch();
  launch_unmeasured(turn, stream, run);
}

void run_exec_change(CUgraphExec exec, void* new_kernel, const listeners::Run& run) {
  change(exec, {module_of(new_kernel)}, run);
}

// The driver checks a captured kernel against the registers that it needs now, and a refusal cannot be tried again.
void run_capture_start(const listeners::Run& run) {
  Turn turn(turn_mutex);
  try_to_unpatch();
  run_after(turn, run);
}

// Such work can hold up its stream for as long as a kernel can.
void on_eager_work(CUstream stream, const events::WorkIssued& work) {
  if (work.kind == events::NodeKind::kCopy || work.kind == events::NodeKind::kMemset) return;
  Turn turn(turn_mutex);
  run_after(turn, [stream] { note_launched(stream); });
}

void run_handover(const Handover& handover, void (*complete)(const Handover&)) {
  if (handover.graph == nullptr || handover.exec == nullptr || is_being_captured(handover.graph))
    return complete(handover);
  if (handover.kind <= Handover::Kind::kInstantiationForDevice) return instantiate_patched(handover, complete);
  change(*handover.exec, modules_in(handover.graph), [&] { complete(handover); });
}

void forget(CUgraphExec exec) {
  const Turn turn(turn_mutex);
  forget_in_turn(exec);
}

}  // namespace graphlint::recorder::footprints
