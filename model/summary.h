// What launches need to know about an executable graph, gathered once so that a launch need not walk its nodes.
#pragma once

#include <boost/container/static_vector.hpp>
#include <map>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/graph.h"

namespace graphlint::model {

// All that one graph does to one allocation.
struct GraphTouches {
  struct Entry {
    Touch touch;
    Worker worker;
    bool precedes_signal = false;  // a node that can tell the program so comes after it
  };
  std::vector<Entry> entries;  // distinct, and sorted by address
  std::uint64_t longest = 0;
  bool any_writes = false;  // or could

  // One entry of each sort, for a use that could meet them only because either can roam.
  boost::container::static_vector<std::uint32_t, 4> samples{};

  // The first node that surely reads it, if none could write it.
  [[nodiscard]] const Entry* only_read_by() const;
};

struct OldestFirst {
  bool operator()(const AllocationRef& one, const AllocationRef& other) const { return one->number < other->number; }
};
using TouchesByAllocation = std::map<AllocationRef, std::shared_ptr<const GraphTouches>, OldestFirst>;

// How new parameters, or being enabled or disabled, changed the memory that a node uses.
struct NodeEdit {
  const Node* node = nullptr;
  std::vector<Use> lost, gained;
};

// An allocation that is touched in a new way is in both.
struct Revision {
  TouchesByAllocation dropped, added;
};

class Summary {
 public:
  Summary() = default;
  explicit Summary(const Graph& graph);

  // Costs time for the users of the edited allocations only. None of those may be a pool's or a graph's own memory.
  Revision revise(const Graph& graph, const std::vector<NodeEdit>& edits);

  [[nodiscard]] bool produces(const Allocation& allocation) const { return captures.contains(allocation.produced_in); }

  TouchesByAllocation touches;
  std::unordered_set<CaptureNumber> captures;      // that its nodes come from
  std::vector<AllocationRef> lasting_allocations;  // its own, which no node of its own frees
  std::vector<AllocationRef> foreign_frees;        // other graphs' allocations that it frees

  // That its blocks lie in, as each was at the last launch.
  struct PoolState {
    std::shared_ptr<const Pool> pool;
    bool is_private = false;
    std::uint64_t eager_allocations = 0;

    static PoolState of(const std::shared_ptr<const Pool>& pool) {
      return {pool, pool->is_private(), pool->eager_allocations};
    }
    [[nodiscard]] bool is_current() const {
      return is_private == pool->is_private() && eager_allocations == pool->eager_allocations;
    }
  };
  std::vector<PoolState> pools;

  std::vector<events::EventHandle> awaited_events, recorded_events;
  bool waits_for_the_unseen = false, can_signal = false;

 private:
  void note_effects(const Action& action);
  void note_graph_memory(const Graph& graph);
  bool note_nodes_before_signals(const Graph& graph, bool precedes_one);
  [[nodiscard]] GraphTouches::Entry entry_for(const Node& node, const Use& use) const;
  std::shared_ptr<const GraphTouches> gather(const Allocation& allocation);

  std::unordered_set<NodeId> before_signals_;

  // Made by the first revision. It may list a node that no longer uses the allocation.
  using Users = std::unordered_map<const Allocation*, std::map<NodeId, const Node*>>;
  std::unique_ptr<Users> users_;
};

}  // namespace graphlint::model
