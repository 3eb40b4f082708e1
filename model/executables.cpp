#include "model/executables.h"

#include <algorithm>

#include "model/edit.h"

namespace graphlint::model {

void Executables::on(const events::Instantiated& instantiated) {
  const Graphs::Entry* entry = graphs_.find(instantiated.graph);
  if (entry == nullptr) return;
  // A child node's own graph can be instantiated too, and then goes by its owner's number.
  const Graph source{entry->outermost().graph->info,
                     entry->owner != nullptr ? entry->graph->nodes : std::vector<Node>{}};
  if (!source.info) return;
  retire(instantiated.exec);
  const auto executable = live_[instantiated.exec] = std::make_shared<Executable>(
      entry->owner != nullptr ? source : *entry->graph, entry->outermost().leases, calls_.resolve(instantiated.call));
  executable->auto_free = instantiated.auto_free;

  if (instantiated.device_launch)
    facts_.note_blind_spot("a graph can be launched from the device, and such launches are not seen");
  if (instantiated.node_count != executable->graph().nodes.size())
    facts_.note_blind_spot("a graph has nodes that were made by calls that were not recorded");
  graphs_.note_consumed(*entry, source.info->number);
  observers_.notify(&Observer::on_instantiated, *executable);
}

void Executables::on(const events::ExecUpdated& updated) {
  Executable* executable = look_up(updated.exec);
  const Graphs::Entry* entry = graphs_.find(updated.graph);
  if (executable == nullptr || entry == nullptr) return;
  executable->update(*entry->graph, entry->outermost().leases, calls_.resolve(updated.call));
  graphs_.note_consumed(*entry, executable->info().number);
  observers_.notify(&Observer::on_updated, *executable, nullptr);
}

void Executables::on(const events::NodeChanged& changed) {
  Executable* executable = changed.exec != events::ExecHandle::kNone ? look_up(changed.exec) : nullptr;
  if (executable == nullptr) return;
  const Node* node = executable->find(changed.node);
  if (node == nullptr)
    return facts_.note_blind_spot("an executable graph was changed through a node that was not recorded");

  const auto action = actions_.in_place_of(*node->action, changed.operation, calls_.resolve(changed.call));
  const Graphs::Entry* child = action->kind == NodeKind::kChildGraph && !changed.operation.graphs.empty()
                                   ? graphs_.find(changed.operation.graphs.front())
                                   : nullptr;
  executable->set_node(changed.node, action, child != nullptr ? child->graph.get() : nullptr,
                       child != nullptr ? child->outermost().leases : Leases{});
  if (child != nullptr) graphs_.note_consumed(*child, executable->info().number);
  if (const Node* updated = executable->find(changed.node))
    observers_.notify(&Observer::on_updated, *executable, updated);
}

void Executables::on(const events::NodeEnabled& enabled) {
  if (Executable* executable = look_up(enabled.exec)) executable->enable_node(enabled.node, enabled.enabled);
}

void Executables::on(const events::Named& named) {
  if (const Executable* executable = look_up(events::ExecHandle{named.graph}))
    edit(executable->graph().info).name = given_name(named);
}

void Executables::on(const events::PinnedMemoryChanged& changed) {
  const Executable* executable = look_up(changed.exec);
  if (executable != nullptr || changed.exec == events::ExecHandle::kNone)
    observers_.notify(&Observer::on_pinned_change, PinnedChange{executable, changed.address, changed.words});
}

void Executables::finish() {
  std::vector<const Executable*> remaining;
  remaining.reserve(live_.size());
  for (const auto& [handle, executable] : live_) remaining.push_back(executable.get());
  std::ranges::sort(remaining, {}, [](const Executable* executable) { return executable->instantiated.serial; });
  for (const Executable* executable : remaining)
    observers_.notify(&Observer::on_executable_retired, *executable, false);
  if (facts_.last_launch) facts_.last_launch->finished = streams_.timeline().has_finished(last_launch_);
}

void Executables::launch(const events::GraphLaunched& launched, Outcome outcome) {
  Executable* executable = look_up(launched.exec);
  if (executable == nullptr) return;
  const Call call = calls_.resolve(launched.call);
  const bool failed = outcome == Outcome::kRefused, has_changed = executable->has_changed();
  Stream& stream = streams_.enter(launched.stream);

  if (has_changed && failed) hazards_.publish(*executable);  // or its last launch would get the new addresses
  const Executable::Changes changes = executable->prepare_launch();
  if (has_changed) hazards_.revise(*executable, changes.touches.dropped, changes.touches.added);
  for (const auto& [allocation, touches] : changes.touches.added)
    edit(allocation).is_written_by_launch |= touches->any_writes;

  // CUDA runs one executable's launches one after another, whichever streams they are in.
  streams_.timeline().wait(stream, executable->last_launch.clock);
  for (const events::EventHandle event : executable->summary().awaited_events) streams_.wait(stream, event);
  if (executable->summary().waits_for_the_unseen) streams_.timeline().wait_for_everything(stream);

  observers_.notify_launch({*executable, call, stream, calls_.thread(), changes, failed});
  if (!failed) run(*executable, stream, call, changes);
}

std::vector<const Executable*> Executables::pending() const {
  std::vector<const Executable*> pending;
  const auto consider = [&](const Executable& executable) {
    if (!streams_.timeline().has_finished(executable.last_launch.epoch)) pending.push_back(&executable);
  };
  for (const auto& [handle, executable] : live_) consider(*executable);
  for (const auto& executable : destroyed_in_flight_) consider(*executable);
  std::ranges::sort(pending, std::greater(), [](const Executable* one) { return one->last_launch.call.serial; });
  return pending;
}

Executable* Executables::look_up(events::ExecHandle handle) const {
  if (last_looked_up_.first == handle && last_looked_up_.second != nullptr) return last_looked_up_.second;
  const auto entry = live_.find(handle);
  last_looked_up_ = {handle, entry != live_.end() ? entry->second.get() : nullptr};
  return last_looked_up_.second;
}

void Executables::run(Executable& executable, Stream& stream, const Call& call, const Executable::Changes& changes) {
  const Summary& summary = executable.summary();
  Timeline& timeline = streams_.timeline();
  const bool alone = timeline.everything_precedes(stream);
  const Clock before = summary.can_signal ? stream.clock : Clock();
  last_launch_ = timeline.add_work(stream);
  Executable::LastLaunch& last = executable.last_launch;
  last.call = call;
  last.stream = stream.name;
  last.epoch = last_launch_;
  last.clock = stream.clock;
  hazards_.add_launch(executable, changes.touches.added, stream, alone);

  if (summary.can_signal) timeline.signal(before);
  for (const events::EventHandle event : summary.recorded_events) streams_.record(event, stream.clock);
  for (const AllocationRef& allocation : summary.lasting_allocations) memory_.bring_to_life(allocation, last_launch_);
  for (const AllocationRef& allocation : summary.foreign_frees) memory_.release(allocation, call);

  ++executable.launches;
  ++facts_.launches;
  graphs_.note_launched(executable.graph().info);
  facts_.last_launch = {call, executable.info().number};
}

void Executables::retire(events::ExecHandle handle) {
  const auto entry = live_.extract(handle);
  if (!entry) return;
  last_looked_up_ = {};
  Executable& executable = *entry.mapped();
  hazards_.revise(executable, executable.summary().touches, {});
  observers_.notify(&Observer::on_executable_retired, executable, true);

  // Destroying an executable does not stop its launch, which may yet turn out to have faulted.
  const auto has_finished = [this](const auto& old) {
    return streams_.timeline().has_finished(old->last_launch.epoch);
  };
  std::erase_if(destroyed_in_flight_, has_finished);
  constexpr std::size_t kMostKept = 8;
  if (destroyed_in_flight_.size() == kMostKept) destroyed_in_flight_.erase(destroyed_in_flight_.begin());
  executable.release_leases();
  if (!has_finished(entry.mapped())) destroyed_in_flight_.push_back(entry.mapped());
}

}  // namespace graphlint::model
