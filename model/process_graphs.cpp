// Graphs as they are built and changed. A node's addresses are bound here, when it is recorded.
#include <utility>

#include "model/process.h"

namespace graphlint::model {

void Process::on(const events::GraphCreated& created) {
  graphs_.create(created.graph, new_graph(GraphInfo::Origin::kBuilt, call(created.call)));
}

void Process::on(const events::GraphDestroyed& destroyed) {
  const Call made = call(destroyed.call);
  GraphStore::Entry* entry = graphs_.find(destroyed.graph);
  if (entry == nullptr)
    return report_bad_handle(BadHandle::Kind::kGraph, static_cast<std::uint64_t>(destroyed.graph), made, false);
  if (!entry->graph->info) return;  // its owner's to destroy, so the driver refuses
  bury(static_cast<std::uint64_t>(destroyed.graph), {made, entry->graph->info});
  retire(*entry);
}

void Process::on(const events::GraphCopied& copied) {
  const Call made = call(copied.call);
  const auto info = copied.embedded ? nullptr : new_graph(GraphInfo::Origin::kCloned, made);
  graphs_.copy(copied, info);
  GraphStore::Entry* original = graphs_.find(copied.original);
  if (original == nullptr || !original->graph->info) return;
  if (info) info->name = original->graph->info->name;
  note_consumed(*original, info ? info->number : 0);
  last_embedded_ = original->graph->info;
}

void Process::on(const events::NodeAdded& added) {
  const Call made = call(added.call);
  GraphStore::Entry* entry = graphs_.find(added.graph);
  if (entry == nullptr || !entry->outermost().graph->info)
    return note_blind_spot("a graph was made by a call that was not recorded");

  const std::shared_ptr<Action> action = make_action(added.operation, made);
  action->range = symbols_.find(added.range);
  if (added.stream != events::StreamHandle::kNone) {
    action->stream = timeline_.stream(added.stream, place_).name;
    if (Capture* capture = capture_of_stream(action->stream)) {
      action->capture = capture->number;
      if (const auto fork = capture->forks.find(action->stream); fork != capture->forks.end()) {
        ++fork->second.nodes;
        fork->second.joined = false;
      }
    }
  }
  bind_graph_memory(*action, added.operation, entry->outermost().graph->info->number);

  const GraphStore::NodePlace place = graphs_.add_node(*entry, added.node, action);
  for (const events::Dependency& dependency : added.dependencies) {
    if (!graphs_.add_dependency(place, dependency))
      note_blind_spot("a node depends on one that was made by a call that was not recorded");
  }
  embed(place, added.operation);
  ++facts_.nodes;
  note_change(place, GraphChange::Kind::kNodeAdded, made);
}

void Process::on(const events::NodeChanged& changed) {
  if (changed.exec != events::ExecHandle::kNone) return change_executable_node(changed);
  const GraphStore::NodePlace* found = graphs_.find(changed.node);
  if (found == nullptr) return;
  const GraphStore::NodePlace place = *found;
  const std::shared_ptr<Action> action = make_action(changed.operation, call(changed.call));
  action->inherit_from(*place.node().action);
  place.node().action = action;
  if (action->kind == NodeKind::kChildGraph) embed(place, changed.operation);
  note_change(place, GraphChange::Kind::kParameters, action->call);
}

void Process::on(const events::NodeRemoved& removed) {
  const GraphStore::NodePlace* place = graphs_.find(removed.node);
  if (place == nullptr) return;
  note_change(*place, GraphChange::Kind::kNodeRemoved, call(removed.call));
  graphs_.remove_node(*place);
}

void Process::on(const events::EdgeChanged& changed) {
  const GraphStore::NodePlace* place = graphs_.find(changed.to);
  if (place == nullptr) return;
  changed.added ? static_cast<void>(graphs_.add_dependency(*place, changed.from))
                : graphs_.remove_dependency(*place, changed.from.node);
  note_change(*place, GraphChange::Kind::kEdge, call(changed.call));
}

std::shared_ptr<GraphInfo> Process::new_graph(GraphInfo::Origin origin, const Call& call) {
  left_graph_unset_ = nullptr;
  return std::make_shared<GraphInfo>(
      GraphInfo{.number = first_graph_ + facts_.graphs++, .origin = origin, .made = call, .process = facts_.label});
}

std::shared_ptr<Action> Process::make_action(const events::Operation& operation, const Call& call) {
  auto action = std::make_shared<Action>(
      Action{.kind = operation.kind <= NodeKind::kConditional ? operation.kind : NodeKind::kUnknown,
             .call = call,
             .kernel = symbols_.find(operation.kernel),
             .grid = operation.grid,
             .block = operation.block,
             .shared_bytes = operation.shared_bytes,
             .arguments = operation.parameters,
             .value = operation.value,
             .event = operation.event});
  const auto resource = [](std::shared_ptr<Resource>& known) {
    return known ? known : known = std::make_shared<Resource>();
  };
  if (action->kind == NodeKind::kKernel && action->kernel == nullptr) action->kind = NodeKind::kUnknown;
  if (action->kind == NodeKind::kUnknown)
    note_blind_spot("a graph has a kind of node that this graphlint does not know");
  if (action->kind == NodeKind::kKernel) {
    const std::size_t context = static_cast<std::size_t>(place_.context) - 1;
    action->reaches_pageable_memory = context >= contexts_.size() || contexts_[context].reaches_pageable_memory;
    bind_kernel(memory_, *action->kernel, words_of(action->arguments), Pageable::kBind, action->uses);
    if (action->kernel->module != events::ModuleHandle::kNone)
      action->needs = resource(modules_[action->kernel->module]);
  } else if (action->kind == NodeKind::kHost) {
    // Nothing says what a host function does with its argument, or even that it is an address.
    const AllocationRef& data =
        memory_.find(operation.value) ? memory_.find(operation.value) : memory_.find_pageable(operation.value);
    if (data) action->uses.push_back({{{operation.value, 1}, Access::kNone, Evidence::kArgument}, data});
  } else if (action->kind == NodeKind::kEventWait || action->kind == NodeKind::kEventRecord) {
    action->needs = resource(events_[operation.event].resource);
  } else if (action->kind != NodeKind::kAllocation && action->kind != NodeKind::kFree) {
    bind_regions(memory_, operation.regions, Pageable::kBind, action->uses);
  }
  return action;
}

void Process::bind_graph_memory(Action& action, const events::Operation& operation, std::uint32_t graph) {
  if (operation.regions.empty()) return;
  if (action.kind == NodeKind::kAllocation && operation.regions.front().width != 0) {
    action.allocation = memory_.allocate_in_graph(operation.regions.front(), action.call, graph);
    action.allocation->produced_in = action.capture;
  }
  const AllocationRef& found = memory_.find(operation.regions.front().address);
  if (action.kind != NodeKind::kFree || !found || !found->graph_memory) return;
  action.allocation = found;
  found->graph_memory->freed_by_owner |= found->graph_memory->owner == graph;
}

void Process::embed(GraphStore::NodePlace place, const events::Operation& operation) {
  if (operation.graphs.empty()) return;
  const std::shared_ptr<GraphInfo>& owner = place.entry->outermost().graph->info;
  const std::uint32_t number = owner ? owner->number : 0;
  // A graph that still has its own number was moved into the node rather than copied.
  if (GraphStore::Entry* moved = graphs_.find(operation.graphs.front());
      moved != nullptr && moved->graph->info && moved->graph->info != owner) {
    note_consumed(*moved, number);
    notify(&Observer::on_graph_retired, *moved->graph);
  } else if (last_embedded_ && operation.kind == NodeKind::kChildGraph) {
    last_embedded_->passed_to = number;
  }
  graphs_.embed(place, operation.graphs);
}

void Process::note_change(GraphStore::NodePlace place, GraphChange::Kind kind, const Call& call) {
  if (const auto& info = place.entry->outermost().graph->info)
    notify(&Observer::on_graph_changed, GraphChange{*info, kind, place.node(), call});
}

void Process::note_consumed(GraphStore::Entry& entry, std::uint32_t by) {
  GraphInfo* info = entry.outermost().graph->info.get();
  if (info == nullptr) return;
  if (by != info->number) {
    info->passed_to = by;
    put_to_use(*info);
  }
  notify(&Observer::on_graph_consumed, *info);
}

void Process::put_to_use(GraphInfo& info) {
  if (!std::exchange(info.put_to_use, true)) ++graphs_put_to_use_;
}

void Process::retire(GraphStore::Entry& entry) {
  if (entry.graph->info) notify(&Observer::on_graph_retired, *entry.graph);
  graphs_.destroy(entry);
}

}  // namespace graphlint::model
