// The graphs that exist right now, by the driver's handles.
#pragma once

#include <memory>
#include <unordered_map>

#include "model/executable.h"

namespace graphlint::model {

class GraphStore {
 public:
  struct Entry {
    std::shared_ptr<Graph> graph;
    events::GraphHandle handle{};
    Entry* owner = nullptr;  // the graph whose node holds this one
    Leases leases;           // kept by the outermost graph

    CaptureNumber open_capture{};

    Entry& outermost() { return owner != nullptr ? owner->outermost() : *this; }
    [[nodiscard]] const Entry& outermost() const { return owner != nullptr ? owner->outermost() : *this; }
  };

  struct NodePlace {
    Entry* entry = nullptr;
    std::size_t index = 0;
    [[nodiscard]] Node& node() const { return entry->graph->nodes[index]; }
  };

  // Replaces whatever had the handle. A graph without info is about to be embedded.
  Entry& create(events::GraphHandle handle, std::shared_ptr<GraphInfo> info);
  Entry* copy(const events::GraphCopied& copied, std::shared_ptr<GraphInfo> info);
  void destroy(Entry& entry);

  [[nodiscard]] Entry* find(events::GraphHandle handle) const;
  const NodePlace* find(events::NodeHandle handle) const;

  NodePlace add_node(Entry& entry, events::NodeHandle handle, std::shared_ptr<const Action> action);
  void remove_node(NodePlace place);

  // False if the other node is unknown or in another graph.
  bool add_dependency(NodePlace place, const events::Dependency& dependency) const;
  void remove_dependency(NodePlace place, events::NodeHandle from) const;

  // Gives a node its child graph or its bodies, in place of any that it had.
  void embed(NodePlace place, const std::vector<events::GraphHandle>& handles);

  // In order of their numbers.
  std::vector<Entry*> outermost_graphs();

 private:
  void forget_inner_graphs(Node& node);
  void forget(const Graph& graph);

  std::unordered_map<const Graph*, Entry> entries_;
  std::unordered_map<events::GraphHandle, Entry*> by_handle_;
  std::unordered_map<events::NodeHandle, NodePlace> nodes_;
  std::uint64_t node_count_ = 0;
};

}  // namespace graphlint::model
