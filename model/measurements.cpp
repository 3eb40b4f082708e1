#include "model/measurements.h"

#include <algorithm>

#include "model/edit.h"
#include "model/observers.h"

namespace graphlint::model {
namespace {

// What a dangling pointer leads to is its old buffer, however that memory has been divided since.
void bind_to_dangling(const MeasuredAction& kernel) {
  for (const DanglingPointer& pointer : kernel.dangling) {
    for (Use& use : edit(kernel.node->action).uses) {
      if (!use.has_argument() && pointer.use.allocation->contains(use.region.address))
        use.allocation = pointer.use.allocation;
    }
  }
}

}  // namespace

void Measurements::on(const events::FootprintsSeen& seen) {
  if (const Executable* executable = executables_.find(seen.exec)) return measure_launch(*executable, seen);
  auto latest = latest_kernels_.extract(calls_.thread());
  if (seen.exec != events::ExecHandle::kNone || !latest || seen.kernels.size() != 1) return;
  Measurement& measurement = latest.mapped();
  measurement.has_faulted = seen.has_faulted;
  add_kernel(measurement.graph->nodes.front(), seen.kernels.front(), measurement);
  pointers_.note_writes(*measurement.graph->nodes.front().action, measurement.issued.call);
  ++facts_.measured.eager_kernels;
  announce(std::move(measurement));
}

Measurement Measurements::take_eager_work(events::StreamHandle handle) {
  const auto action = std::make_shared<Action>(actions_.latest_eager());
  action->scalars = {};
  pointers_.note_writes(*action, action->call);
  const Stream& stream = streams_.timeline().stream(handle, calls_.place());
  return {.graph = std::make_shared<Graph>(Graph{nullptr, {{.action = action, .dependencies = {}, .graphs = {}}}}),
          .issued = {action->call, stream.name, stream.last_work, stream.clock}};
}

void Measurements::add_kernel(const Node& node, const events::KernelFootprint& footprint, Measurement& measurement) {
  const auto action = std::make_shared<Action>(*node.action);
  action->uses.clear();
  action->aliases.clear();
  const bool is_cut = !bind_ranges(memory_, *node.action, footprint, action->uses) || footprint.is_cut;
  memory_.find_aliases(action->uses, action->aliases);
  measurement.kernels.push_back(
      {&node, node.action, footprint.addresses, is_cut, !is_cut && !footprint.code.has_unseen_accesses});
  const_cast<Node&>(node).action = action;  // the measurement's graph is its own

  ProcessFacts::Measured& counts = facts_.measured;
  ++counts.kernels;
  counts.with_unseen_accesses += footprint.code.has_unseen_accesses ? 1 : 0;
  if (is_cut && !measurement.has_faulted)
    facts_.note_blind_spot(
        "the footprints of some kernels were too large or not all their own, so nothing was ruled out for them");
}

void Measurements::measure_launch(const Executable& executable, const events::FootprintsSeen& seen) {
  std::unordered_map<events::NodeHandle, const events::KernelFootprint*> footprints;
  for (const events::KernelFootprint& kernel : seen.kernels) footprints[kernel.node] = &kernel;
  Measurement measurement{.graph = snapshot(executable.graph()),
                          .issued = executable.last_launch,
                          .executable = executable.weak_from_this(),
                          .launch = executable.launches,
                          .can_signal = executable.summary().can_signal,
                          .has_faulted = seen.has_faulted};
  for_each_node(*measurement.graph, [&](const Node& node) {
    if (node.action->kernel == nullptr || !node.enabled) return;
    if (const auto found = footprints.find(node.handle); found != footprints.end()) {
      add_kernel(node, *found->second, measurement);
    } else {
      facts_.note_blind_spot("the footprints probe could not follow some kernels of a launch that it measured");
    }
  });
  std::ranges::sort(measurement.kernels, {}, [](const MeasuredAction& kernel) { return kernel.node->id; });
  const bool are_all_known = ++facts_.measured.launches == facts_.launches;
  for_each_node(*measurement.graph,
                [&](const Node& node) { pointers_.note_writes(*node.action, measurement.issued.call); });
  for (MeasuredAction& kernel : measurement.kernels) {
    kernel.dangling = pointers_.find_dangling(kernel, seen.has_faulted, are_all_known);
    bind_to_dangling(kernel);
  }
  announce(std::move(measurement));
}

void Measurements::announce(Measurement measurement) {
  observers_.notify(&Observer::on_measured, std::make_shared<const Measurement>(std::move(measurement)));
}

}  // namespace graphlint::model
