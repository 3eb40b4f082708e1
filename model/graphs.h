// Graphs as they are built, changed and destroyed.
#pragma once

#include <cstdint>
#include <memory>

#include "model/actions.h"
#include "model/graph_store.h"
#include "model/observers.h"

namespace graphlint::model {

class Graphs {
 public:
  using Entry = GraphStore::Entry;

  // They are numbered from `first_number`.
  Graphs(ProcessFacts& facts, const Calls& calls, Observers& observers, Streams& streams, Memory& memory,
         Actions& actions, std::uint32_t first_number)
      : facts_(facts),
        calls_(calls),
        observers_(observers),
        streams_(streams),
        memory_(memory),
        actions_(actions),
        first_number_(first_number) {}

  void on(const events::GraphCreated& created);
  void on(const events::GraphDestroyed& destroyed);
  void on(const events::GraphCopied& copied);
  void on(const events::NodeAdded& added);
  void on(const events::NodeChanged& changed);
  void on(const events::NodeMadeUpdatable& updatable);
  void on(const events::NodeRemoved& removed);
  void on(const events::EdgeChanged& changed);
  void on(const events::Named& named);
  void finish();

  // The graph that the capture's nodes go into, which is a new one unless the capture says that it owns none.
  std::shared_ptr<const Graph> begin_capture(Capture& capture, const events::CaptureBegan& began);
  void end_capture(const Capture& capture);

  [[nodiscard]] const Entry* find(events::GraphHandle handle) const { return store_.find(handle); }
  [[nodiscard]] const GraphStore::NodePlace* find(events::NodeHandle handle) const { return store_.find(handle); }

  // Its present state went into the graph of that number, or into its own executable.
  void note_consumed(const Entry& entry, std::uint32_t by);
  void note_launched(const std::shared_ptr<const GraphInfo>& info);

 private:
  std::shared_ptr<GraphInfo> new_info(GraphInfo::Origin origin, const Call& call);
  void bind_graph_memory(Action& action, const events::Operation& operation, std::uint32_t graph);
  void embed(GraphStore::NodePlace place, const events::Operation& operation);
  void note_change(GraphStore::NodePlace place, GraphChange::Kind kind, const Call& call);
  void put_to_use(GraphInfo& info);
  void note_retired(const Graph& graph);
  void retire(Entry& entry);

  ProcessFacts& facts_;
  const Calls& calls_;
  Observers& observers_;
  Streams& streams_;
  Memory& memory_;
  Actions& actions_;

  GraphStore store_;
  std::uint32_t first_number_;
  std::uint32_t put_to_use_ = 0;
  std::shared_ptr<const GraphInfo> last_embedded_;  // copied for the child node that comes next
};

}  // namespace graphlint::model
