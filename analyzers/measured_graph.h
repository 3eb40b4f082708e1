// The races among the nodes of one measured launch.
#pragma once

#include <map>
#include <vector>

#include "analyzers/measured_overlap.h"
#include "analyzers/unordered_uses.h"

namespace graphlint::analyzers {

class MeasuredGraph {
 public:
  struct Overlap {
    NodeUse one, other;
  };

  explicit MeasuredGraph(const model::Measurement& launch);

  // Less those that flags may order.
  [[nodiscard]] const std::vector<Overlap>& races() const { return races_; }
  [[nodiscard]] bool has_compared_all() const { return has_compared_all_; }

  // Of two nodes that no path orders, in one allocation.
  [[nodiscard]] Contact contact_of(model::NodeId one, model::NodeId other, const model::Allocation& allocation) const;

 private:
  void drop_signalled(const std::vector<Overlap>& handshakes);

  const model::Measurement& launch_;
  std::vector<Overlap> races_;
  std::map<model::NodeId, const model::Node*> nodes_;
  bool has_compared_all_ = true;
};

}  // namespace graphlint::analyzers
