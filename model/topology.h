// The order that a graph's edges impose on its nodes, child graphs and conditional bodies included.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "model/graph.h"

namespace graphlint::model {

// Answers "is there a path?" without comparing all pairs. The graph is cut into chains, and a search only follows
// the edges between chains, from both ends at once. The snapshot must outlive it.
class Topology {
 public:
  explicit Topology(const Graph& snapshot);
  ~Topology();

  [[nodiscard]] bool has_cycle() const;

  // True if no two nodes can run at the same time.
  [[nodiscard]] bool is_serial() const;

  // Every node after all that it depends on. Empty if there is a cycle.
  [[nodiscard]] const std::vector<const Node*>& nodes() const;

  // By positions in nodes(). Conditional bodies exclude each other, which counts as being ordered.
  bool precedes(std::size_t first, std::size_t second);

  // True only if the node at `first` and all before it precede the one at `second`. O(1), and often false when they do.
  [[nodiscard]] bool all_precede(std::size_t first, std::size_t second) const;

 private:
  class Index;
  std::unique_ptr<Index> index_;
};

}  // namespace graphlint::model
