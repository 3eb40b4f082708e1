// Instantiation, updates and launches.
#include <algorithm>
#include <utility>

#include "model/process.h"

namespace graphlint::model {

void Process::on(const events::Instantiated& instantiated) {
  const Call made = call(instantiated.call);
  GraphStore::Entry* entry = graphs_.find(instantiated.graph);
  if (entry == nullptr)
    return report_bad_handle(BadHandle::Kind::kGraph, static_cast<std::uint64_t>(instantiated.graph), made, false);
  // A child node's own graph can be instantiated too, and then goes by its owner's number.
  const Graph source{entry->outermost().graph->info,
                     entry->owner != nullptr ? entry->graph->nodes : std::vector<Node>{}};
  if (!source.info) return;
  retire(instantiated.exec);
  const auto executable = executables_[instantiated.exec] =
      std::make_shared<Executable>(entry->owner != nullptr ? source : *entry->graph, entry->outermost().leases, made);
  executable->auto_free = instantiated.auto_free;
  left_executable_unset_ = nullptr;
  if (instantiated.device_launch)
    note_blind_spot("a graph can be launched from the device, and such launches are not seen");
  if (instantiated.node_count != executable->graph().nodes.size())
    note_blind_spot("a graph has nodes that were made by calls that were not recorded");
  note_consumed(*entry, source.info->number);
  notify(&Observer::on_instantiated, *executable);
}

void Process::on(const events::ExecUpdated& updated) {
  const Call made = call(updated.call);
  Executable* executable = find(updated.exec);
  GraphStore::Entry* entry = graphs_.find(updated.graph);
  if (executable == nullptr)
    return report_bad_handle(BadHandle::Kind::kExecutable, static_cast<std::uint64_t>(updated.exec), made, false);
  if (entry == nullptr)
    return report_bad_handle(BadHandle::Kind::kGraph, static_cast<std::uint64_t>(updated.graph), made, false);
  executable->update(*entry->graph, entry->outermost().leases, made);
  note_consumed(*entry, executable->info().number);
  notify(&Observer::on_updated, *executable, nullptr);
}

void Process::change_executable_node(const events::NodeChanged& changed) {
  const Call made = call(changed.call);
  Executable* executable = find(changed.exec);
  if (executable == nullptr)
    return report_bad_handle(BadHandle::Kind::kExecutable, static_cast<std::uint64_t>(changed.exec), made, false);
  const Node* node = executable->find(changed.node);
  if (node == nullptr) return note_blind_spot("an executable graph was changed through a node that was not recorded");
  const std::shared_ptr<Action> action = make_action(changed.operation, made);
  action->inherit_from(*node->action);
  GraphStore::Entry* child = action->kind == NodeKind::kChildGraph && !changed.operation.graphs.empty()
                                 ? graphs_.find(changed.operation.graphs.front())
                                 : nullptr;
  executable->set_node(changed.node, action, child != nullptr ? child->graph.get() : nullptr,
                       child != nullptr ? child->outermost().leases : Leases{});
  if (child != nullptr) note_consumed(*child, executable->info().number);
  if (const Node* updated = executable->find(changed.node)) notify(&Observer::on_updated, *executable, updated);
}

void Process::on(const events::NodeEnabled& enabled) {
  if (Executable* executable = find(enabled.exec)) executable->enable_node(enabled.node, enabled.enabled);
}

void Process::on(const events::ExecDestroyed& destroyed) {
  const Call made = call(destroyed.call);
  const auto handle = static_cast<std::uint64_t>(destroyed.exec);
  const Executable* executable = find(destroyed.exec);
  if (executable == nullptr) return report_bad_handle(BadHandle::Kind::kExecutable, handle, made, false);
  bury(handle, {made, executable->graph().info});
  retire(destroyed.exec);
}

// True if a failure of the launch needs no finding of its own.
bool Process::complete_launch(bool failed) {
  const PendingLaunch pending = *std::exchange(pending_launch_, std::nullopt);
  Executable* executable = find(pending.exec);
  if (executable == nullptr) {
    report_bad_handle(BadHandle::Kind::kExecutable, static_cast<std::uint64_t>(pending.exec), pending.call, failed);
    return true;
  }
  Stream& stream = enter(pending.stream);
  const bool has_changed = executable->has_changed();
  if (has_changed && failed) hazards_.publish(*executable);  // or its last launch would get the new addresses
  const Executable::Changes changes = executable->prepare_launch();
  if (has_changed) hazards_.revise(*executable, changes.touches.dropped, changes.touches.added);
  // CUDA runs one executable's launches one after another, whichever streams they are in.
  timeline_.wait(stream, executable->last_launch.clock);
  for (const events::EventHandle event : executable->summary().awaited_events)
    timeline_.wait(stream, events_[event].clock);
  if (executable->summary().waits_for_the_unseen) timeline_.wait_for_everything(stream);

  Launch launch{*executable, pending.call, stream, place_.thread, changes, failed};
  notify_interested(launch_observers_, &Observer::on_launch, launch);
  if (!failed) run_launch(*executable, stream, pending.call);
  return launch.explained;
}

void Process::run_launch(Executable& executable, Stream& stream, const Call& call) {
  const bool alone = timeline_.everything_precedes(stream);
  const Epoch epoch = last_launch_epoch_ = timeline_.add_work(stream);
  executable.last_launch = {call, stream.name, epoch, stream.clock};
  hazards_.add_launch(executable, stream, alone);

  const Summary& summary = executable.summary();
  for (const events::EventHandle handle : summary.recorded_events) {
    Event& event = events_[handle];
    event.clock = stream.clock;
    event.captured = false;
  }
  for (const AllocationRef& allocation : summary.lasting_allocations) {
    allocation->graph_memory->has_been_live = true;
    allocation->graph_memory->born = epoch;
    memory_.revive(allocation);
  }
  for (const AllocationRef& allocation : summary.foreign_frees) memory_.release(allocation, call);

  ++executable.launches;
  ++executable.info().launches;
  ++facts_.launches;
  put_to_use(executable.info());
  facts_.last_launch = {call, executable.info().number};
}

Executable* Process::find(events::ExecHandle handle) {
  const auto entry = executables_.find(handle);
  return entry != executables_.end() ? entry->second.get() : nullptr;
}

void Process::retire(events::ExecHandle handle) {
  const auto entry = executables_.extract(handle);
  if (!entry) return;
  hazards_.revise(*entry.mapped(), entry.mapped()->summary().touches, {});
  notify(&Observer::on_executable_retired, *entry.mapped(), true);
  // Destroying an executable does not stop its launch, which may yet turn out to have faulted.
  std::erase_if(destroyed_in_flight_,
                [this](const auto& old) { return timeline_.has_finished(old->last_launch.epoch); });
  constexpr std::size_t kMostKept = 8;
  if (destroyed_in_flight_.size() == kMostKept) destroyed_in_flight_.erase(destroyed_in_flight_.begin());
  entry.mapped()->release_leases();
  if (!timeline_.has_finished(entry.mapped()->last_launch.epoch)) destroyed_in_flight_.push_back(entry.mapped());
}

}  // namespace graphlint::model
