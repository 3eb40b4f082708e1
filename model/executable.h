// An executable graph. The driver cannot read one back, so this is a snapshot to which updates are applied.
#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/graph.h"

namespace graphlint::model {

using Leases = std::vector<std::shared_ptr<PoolLease>>;

// Who touches memory: eager work, or one node.
struct Worker {
  NodeKind kind = NodeKind::kKernel;
  const Kernel* kernel = nullptr;
  Call call;
  NodeId node{};
};

// All that one graph does to one allocation.
struct GraphTouches {
  struct Entry {
    Touch touch;
    Worker worker;
  };
  std::vector<Entry> entries;  // distinct, and sorted by address
  std::uint64_t longest = 0;
  bool any_writes = false;
};

// What launches need to know, gathered once for each version of an executable.
struct Summary {
  std::vector<std::pair<AllocationRef, std::shared_ptr<const GraphTouches>>> touches;
  std::unordered_set<CaptureNumber> captures;                 // that its nodes come from
  std::vector<AllocationRef> lasting_allocations;             // its own, which no node of its own frees
  std::vector<AllocationRef> foreign_frees;                   // other graphs' allocations that it frees
  std::vector<std::pair<std::shared_ptr<Pool>, bool>> pools;  // that its blocks lie in, and whether each was private
  std::vector<events::EventHandle> awaited_events, recorded_events;
  bool waits_for_the_unseen = false;

  [[nodiscard]] bool produces(const Allocation& allocation) const { return captures.contains(allocation.produced_in); }
};

class Executable : public std::enable_shared_from_this<Executable> {
 public:
  Executable(const Graph& source, Leases leases, const Call& call);
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable();

  [[nodiscard]] const Graph& graph() const { return *graph_; }
  [[nodiscard]] GraphInfo& info() const { return *graph_->info; }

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
  void note_resource_changed() { resources_changed_ = true; }

  struct Changes {
    bool graph = false;      // always true at the first launch
    bool resources = false;  // true whenever `graph` is
  };
  [[nodiscard]] bool has_changed() const { return graph_changed_; }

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
    bool published = true;  // to the access histories
  };
  LastLaunch last_launch;

  // A finding says why launching it may fault or give wrong results.
  bool condemned = false;

  // An update that was meant to replace its contents was rejected, so its stale addresses are no news.
  bool is_out_of_date = false;

 private:
  void index_nodes();
  void summarize();
  void release_resources();

  std::shared_ptr<Graph> graph_;
  std::shared_ptr<const GraphInfo> source_;
  std::uint64_t source_serial_;
  Leases leases_;
  std::unordered_map<events::NodeHandle, Node*> by_handle_;
  std::unordered_map<NodeId, Node*> by_id_;
  Summary summary_;
  std::vector<std::shared_ptr<Resource>> resources_;
  bool graph_changed_ = true, resources_changed_ = false;
};

}  // namespace graphlint::model
