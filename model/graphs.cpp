#include "model/graphs.h"

#include <algorithm>
#include <utility>

#include "model/edit.h"

namespace graphlint::model {

void Graphs::on(const events::GraphCreated& created) {
  store_.create(created.graph, new_info(GraphInfo::Origin::kBuilt, calls_.resolve(created.call)));
}

// A child graph is its owner's to destroy.
void Graphs::on(const events::GraphDestroyed& destroyed) {
  if (Entry* entry = store_.find(destroyed.graph); entry != nullptr && entry->graph->info) retire(*entry);
}

void Graphs::on(const events::GraphCopied& copied) {
  const auto info = copied.embedded ? nullptr : new_info(GraphInfo::Origin::kCloned, calls_.resolve(copied.call));
  store_.copy(copied, info);
  const Entry* original = store_.find(copied.original);
  if (original == nullptr || !original->graph->info) return;
  if (info) info->name = original->graph->info->name;
  note_consumed(*original, info ? info->number : 0);
  last_embedded_ = original->graph->info;
}

// A node's addresses are bound here, when it is recorded.
void Graphs::on(const events::NodeAdded& added) {
  const Call call = calls_.resolve(added.call);
  Entry* entry = store_.find(added.graph);
  if (entry == nullptr || !entry->outermost().graph->info)
    return facts_.note_blind_spot("a graph was made by a call that was not recorded");

  const std::shared_ptr<Action> action = actions_.for_node(added.operation, call, calls_.symbols().find(added.range));
  if (added.stream != events::StreamHandle::kNone) {
    action->stream = streams_.name_of(added.stream);
    action->capture = entry->open_capture;
    if (action->capture != CaptureNumber::kNone) action->origin = Action::Origin::kCaptured;
  }
  bind_graph_memory(*action, added.operation, entry->outermost().graph->info->number);

  const GraphStore::NodePlace place = store_.add_node(*entry, added.node, action);
  for (const events::Dependency& dependency : added.dependencies) {
    if (!store_.add_dependency(place, dependency))
      facts_.note_blind_spot("a node depends on one that was made by a call that was not recorded");
  }
  embed(place, added.operation);
  ++facts_.nodes;
  note_change(place, GraphChange::Kind::kNodeAdded, call);
}

void Graphs::on(const events::NodeChanged& changed) {
  const GraphStore::NodePlace* found = store_.find(changed.node);
  if (changed.exec != events::ExecHandle::kNone || found == nullptr) return;
  const GraphStore::NodePlace place = *found;
  const Call call = calls_.resolve(changed.call);
  place.node().action = actions_.in_place_of(*place.node().action, changed.operation, call);
  if (place.node().action->kind == NodeKind::kChildGraph) embed(place, changed.operation);
  note_change(place, GraphChange::Kind::kParameters, call);
}

void Graphs::on(const events::NodeMadeUpdatable& updatable) {
  const GraphStore::NodePlace* place = store_.find(updatable.node);
  if (place == nullptr) return;
  place->node().action = Actions::made_updatable(*place->node().action);
  facts_.note_blind_spot("a node can be changed from the device, so which buffers it uses is not certain");
}

void Graphs::on(const events::NodeRemoved& removed) {
  const GraphStore::NodePlace* place = store_.find(removed.node);
  if (place == nullptr) return;
  note_change(*place, GraphChange::Kind::kNodeRemoved, calls_.resolve(removed.call));
  store_.remove_node(*place);
}

void Graphs::on(const events::EdgeChanged& changed) {
  const GraphStore::NodePlace* place = store_.find(changed.to);
  if (place == nullptr) return;
  changed.added ? static_cast<void>(store_.add_dependency(*place, changed.from))
                : store_.remove_dependency(*place, changed.from.node);
  note_change(*place, GraphChange::Kind::kEdge, calls_.resolve(changed.call));
}

void Graphs::on(const events::Named& named) {
  if (const Entry* entry = store_.find(events::GraphHandle{named.graph}); entry != nullptr && entry->graph->info)
    edit(entry->graph->info).name = given_name(named);
}

void Graphs::finish() {
  for (const Entry* entry : store_.outermost_graphs()) note_retired(*entry->graph);
  facts_.graphs_never_launched = facts_.graphs - std::min(facts_.graphs, put_to_use_);
}

std::shared_ptr<const Graph> Graphs::begin_capture(Capture& capture, const events::CaptureBegan& began) {
  Entry* entry = began.into_existing_graph ? store_.find(began.graph) : nullptr;
  capture.owns_graph = entry == nullptr;
  if (entry == nullptr) {
    const std::shared_ptr<GraphInfo> info = new_info(GraphInfo::Origin::kCaptured, capture.began);
    info->capture = capture.number;
    if (const std::string* range = calls_.symbols().find(began.range)) info->name = *range;
    entry = &store_.create(began.graph, info);
  }
  entry->open_capture = capture.number;
  return entry->outermost().graph;
}

void Graphs::end_capture(const Capture& capture) {
  Entry* entry = store_.find(capture.graph_handle);
  if (entry == nullptr) return;
  if (entry->open_capture == capture.number) entry->open_capture = CaptureNumber::kNone;
  Leases& leases = entry->outermost().leases;
  leases.insert(leases.end(), capture.leases.begin(), capture.leases.end());
  if (!capture.owns_graph || !entry->graph->info) return;
  edit(entry->graph->info).is_partial = capture.ending != Capture::Ending::kEnded || capture.is_cut_short();
  if (capture.ending == Capture::Ending::kFailed) retire(*entry);
}

void Graphs::note_consumed(const Entry& entry, std::uint32_t by) {
  const std::shared_ptr<const GraphInfo>& info = entry.outermost().graph->info;
  if (!info) return;
  if (by != info->number) {
    edit(info).passed_to = by;
    put_to_use(edit(info));
  }
  observers_.notify(&Observer::on_graph_consumed, *info);
}

void Graphs::note_launched(const std::shared_ptr<const GraphInfo>& info) {
  // The exception was one that the program expected.
  if (edit(info).launches++ == 0 && info->is_partial) ++facts_.working_graphs;
  put_to_use(edit(info));
}

std::shared_ptr<GraphInfo> Graphs::new_info(GraphInfo::Origin origin, const Call& call) {
  return std::make_shared<GraphInfo>(
      GraphInfo{.number = first_number_ + facts_.graphs++, .origin = origin, .made = call, .process = facts_.name});
}

void Graphs::bind_graph_memory(Action& action, const events::Operation& operation, std::uint32_t graph) {
  if (operation.regions.empty()) return;
  const Region& range = operation.regions.front();
  if (action.kind == NodeKind::kAllocation && range.width != 0)
    action.allocation = memory_.allocate_in_graph(range, action.call, graph, action.capture);
  if (action.kind == NodeKind::kFree) action.allocation = memory_.free_in_graph(range.address, graph);
}

void Graphs::embed(GraphStore::NodePlace place, const events::Operation& operation) {
  if (operation.graphs.empty()) return;
  const std::shared_ptr<const GraphInfo>& owner = place.entry->outermost().graph->info;
  const std::uint32_t number = owner ? owner->number : 0;
  // A graph that still has its own number was moved into the node rather than copied.
  if (const Entry* moved = store_.find(operation.graphs.front());
      moved != nullptr && moved->graph->info && moved->graph->info != owner) {
    note_consumed(*moved, number);
    note_retired(*moved->graph);
  } else if (last_embedded_ && operation.kind == NodeKind::kChildGraph) {
    edit(last_embedded_).passed_to = number;
  }
  store_.embed(place, operation.graphs);
}

void Graphs::note_change(GraphStore::NodePlace place, GraphChange::Kind kind, const Call& call) {
  if (const auto& info = place.entry->outermost().graph->info)
    observers_.notify(&Observer::on_graph_changed, GraphChange{*info, kind, place.node(), call});
}

void Graphs::put_to_use(GraphInfo& info) {
  if (!std::exchange(info.put_to_use, true)) ++put_to_use_;
}

void Graphs::note_retired(const Graph& graph) {
  if (!graph.info->is_partial && has_work(graph)) ++facts_.working_graphs;
  observers_.notify(&Observer::on_graph_retired, graph);
}

void Graphs::retire(Entry& entry) {
  note_retired(*entry.graph);
  store_.destroy(entry);
}

}  // namespace graphlint::model
