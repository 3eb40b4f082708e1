// An executable graph. The driver cannot read one back, so this is a snapshot to which updates are applied.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/summary.h"

namespace graphlint::model {

using Leases = std::vector<std::shared_ptr<PoolLease>>;

class Executable : public std::enable_shared_from_this<Executable> {
 public:
  Executable(const Graph& source, Leases leases, const Call& call);
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable();

  [[nodiscard]] const Graph& graph() const { return *graph_; }
  [[nodiscard]] const GraphInfo& info() const { return *graph_->info; }

  // The graph as it is now, which later updates leave alone.
  [[nodiscard]] const std::shared_ptr<const Graph>& snapshot() const;

  // The graph that it was last instantiated or updated from, and when.
  [[nodiscard]] const GraphInfo& source() const { return *source_; }
  [[nodiscard]] std::uint64_t source_serial() const { return source_serial_; }

  // By a handle of the instantiated graph, or by the id of a node of source().
  [[nodiscard]] const Node* find(events::NodeHandle handle) const;
  [[nodiscard]] const Node* find(NodeId id) const;

  void update(const Graph& source, const Leases& leases, const Call& call);
  void set_node(events::NodeHandle handle, std::shared_ptr<const Action> action, const Graph* child,
                const Leases& leases);
  void enable_node(events::NodeHandle handle, bool enabled);
  void release_leases() { leases_.clear(); }
  void note_resource_changed(const Resource& resource) { changed_resources_.insert(&resource); }

  struct Changes {
    bool graph = false;           // in any way at all; always true at the first launch
    bool resources = false;       // something that it needs was released or came back; true whenever `graph` is
    std::vector<NodeEdit> edits;  // all that changed, unless `graph` is set
    Revision touches;
  };
  [[nodiscard]] bool has_changed() const { return graph_changed_ || !edited_.empty(); }

  // What happened since the previous launch. It also brings summary() up to date.
  Changes prepare_launch();
  [[nodiscard]] const Summary& summary() const { return summary_; }

  const Call instantiated;
  bool auto_free = false;
  std::uint64_t launches = 0;

  struct LastLaunch {
    Call call;
    StreamName stream;
    Epoch epoch;
    Clock clock;
  };
  LastLaunch last_launch;

  // The hazards' own bookkeeping.
  TouchesByAllocation unwatched;
  bool is_published = true;

 private:
  // A node as it was at the previous launch.
  struct Edited {
    const Node* node;
    std::shared_ptr<const Action> action;
    bool enabled;
  };
  struct Hold {
    std::shared_ptr<const Resource> resource;
    std::size_t count = 0;
  };

  Node* node_to_change(events::NodeHandle handle);
  void index_nodes();
  void summarize(Changes& changes);
  void revise(Changes& changes);
  void hold(const std::shared_ptr<const Resource>& resource);
  void hold_with_segments(const TouchesByAllocation& touches);
  void let_go_with_segments(const TouchesByAllocation& touches);
  void let_go_of_everything();

  std::shared_ptr<Graph> graph_;
  mutable std::shared_ptr<const Graph> snapshot_;
  std::shared_ptr<const GraphInfo> source_;
  std::uint64_t source_serial_;
  Leases leases_;
  std::unordered_map<events::NodeHandle, Node*> by_handle_;
  std::unordered_map<NodeId, Node*> by_id_;
  Summary summary_;
  std::unordered_map<const Resource*, Hold> holds_;
  std::unordered_set<const Resource*> changed_resources_;
  std::map<NodeId, Edited> edited_;
  bool graph_changed_ = true;
};

}  // namespace graphlint::model
