#include "model/handles.h"

#include <algorithm>
#include <utility>

namespace graphlint::model {
namespace {

using events::CallRole;

bool takes_graph(CallRole role) {
  return role == CallRole::kInstantiate || role == CallRole::kMakeGraph || role == CallRole::kEditGraph ||
         role == CallRole::kUpdateExec;
}

bool takes_executable(CallRole role) {
  return role == CallRole::kUpdateExec || role == CallRole::kUseExec || role == CallRole::kLaunchGraph;
}

// If a graph that can be cloned is not the invalid value, then the place for the clone's handle is.
bool had_nowhere_to_put_a_clone(const Failure& failure) {
  if (failure.role != CallRole::kMakeGraph || failure.result != events::Result::kInvalidValue || !failure.graph)
    return false;
  bool can_be_cloned = true;
  for_each_node(*failure.graph, [&can_be_cloned](const Node& node) {
    const Action& action = *node.action;
    can_be_cloned &= !action.allocation && action.kind != NodeKind::kConditional && !action.is_updatable_from_device;
  });
  return can_be_cloned;
}

}  // namespace

void Handles::on(const events::GraphCopied& copied) {
  if (!copied.embedded) graph_unset_.reset();
}

void Handles::on(const events::GraphDestroyed& destroyed) {
  if (!require(destroyed.graph, destroyed.call, true)) return;
  if (const auto& info = graphs_.find(destroyed.graph)->graph->info)
    bury(static_cast<std::uint64_t>(destroyed.graph), {calls_.resolve(destroyed.call), info});
}

void Handles::on(const events::Instantiated& instantiated) {
  if (require(instantiated.graph, instantiated.call)) executable_unset_.reset();
}

void Handles::on(const events::ExecUpdated& updated) {
  if (require(updated.exec, updated.call)) require(updated.graph, updated.call);
}

void Handles::on(const events::NodeChanged& changed) {
  if (changed.exec != events::ExecHandle::kNone) require(changed.exec, changed.call);
}

void Handles::on(const events::ExecDestroyed& destroyed) {
  if (!require(destroyed.exec, destroyed.call, true)) return;
  bury(static_cast<std::uint64_t>(destroyed.exec),
       {calls_.resolve(destroyed.call), executables_.find(destroyed.exec)->graph().info});
}

bool Handles::take(const events::CallFailed& failed, const Failure& failure) {
  // Ending a capture that failed to begin, or that has already failed, says nothing new.
  if (failed.role == CallRole::kEndCapture) return graph_unset_.has_value();

  const auto graph = static_cast<std::uint64_t>(failed.graph), executable = static_cast<std::uint64_t>(failed.exec);
  BadHandle bad{.kind = BadHandle::Kind::kExecutable, .use = failure.call, .is_destruction = failure.is_destruction};
  if (takes_executable(failed.role) && executables_.find(failed.exec) == nullptr) {
    // Trying to update a null executable, and instantiating when that fails, is an idiom.
    const bool is_first_try = executable == 0 && failed.role == CallRole::kUpdateExec && !executable_unset_;
    if (!is_first_try) report(bad, executable, Driver::kRefused);
    return true;
  }

  const bool destroys_graph = failure.is_destruction && !takes_executable(failed.role);
  const bool names_graph = graph != 0 || failed.role == CallRole::kInstantiate || graph_unset_;
  if (!(destroys_graph || (takes_graph(failed.role) && names_graph)) || graphs_.find(failed.graph) != nullptr)
    return false;
  if (graph == 0 && failed.node != events::NodeHandle::kNone && graphs_.find(failed.node) != nullptr) return false;
  bad.kind = BadHandle::Kind::kGraph;
  report(bad, graph, Driver::kRefused);
  return true;
}

void Handles::note_unset(const Failure& failure, bool is_reported) {
  // A capture's begin and end are one sequence with whatever is then done with its graph.
  const bool is_capture = failure.role == CallRole::kBeginCapture || failure.role == CallRole::kEndCapture;
  if (failure.role == CallRole::kInstantiate) executable_unset_ = {failure, is_reported};
  if (is_capture || (failure.role == CallRole::kMakeGraph && !had_nowhere_to_put_a_clone(failure)))
    graph_unset_ = {failure, is_reported || is_capture};
}

bool Handles::require(events::GraphHandle graph, events::Call call, bool is_destruction) {
  if (graphs_.find(graph) != nullptr) return true;
  report({.kind = BadHandle::Kind::kGraph, .use = calls_.resolve(call), .is_destruction = is_destruction},
         static_cast<std::uint64_t>(graph), Driver::kAccepted);
  return false;
}

bool Handles::require(events::ExecHandle exec, events::Call call, bool is_destruction) {
  if (executables_.find(exec) != nullptr) return true;
  report({.kind = BadHandle::Kind::kExecutable, .use = calls_.resolve(call), .is_destruction = is_destruction},
         static_cast<std::uint64_t>(exec), Driver::kAccepted);
  return false;
}

void Handles::report(BadHandle bad, std::uint64_t handle, Driver driver) {
  if (has_stopped_) return;
  bad.is_null = handle == 0;
  for (const auto* graveyard : {&older_tombstones_, &tombstones_}) {
    if (const auto tombstone = graveyard->find(handle); tombstone != graveyard->end()) {
      bad.destroyed = tombstone->second.destroyed;
      bad.graph = tombstone->second.graph;
    }
  }
  if (!bad.destroyed) {
    const bool is_executable = bad.kind == BadHandle::Kind::kExecutable;
    const std::optional<Unset>& unset = is_executable && executable_unset_ ? executable_unset_ : graph_unset_;
    const bool follows_capture = std::ranges::any_of(
        captures_.open(), [](const auto& open) { return open.second.left_by || open.second.is_broken(); });
    if (follows_capture || (unset && unset->is_reported)) return;
    if (unset && is_executable == (unset->by.role == CallRole::kInstantiate) && unset->by.thread == calls_.thread())
      bad.left_unset_by = &unset->by;
    if (driver == Driver::kAccepted && !bad.is_null && bad.left_unset_by == nullptr)
      return facts_.note_blind_spot("a graph was made by a call that was not recorded");
  }
  observers_.notify(&Observer::on_bad_handle, bad);
}

// Two generations bound the memory; a handle that old is reported as never created.
void Handles::bury(std::uint64_t handle, Tombstone tombstone) {
  constexpr std::size_t kGeneration = 1 << 15;
  if (tombstones_.size() >= kGeneration) older_tombstones_ = std::exchange(tombstones_, {});
  tombstones_[handle] = std::move(tombstone);
}

}  // namespace graphlint::model
