// What the footprints probe saw a launch or one piece of eager work touch.
#pragma once

#include <memory>
#include <vector>

#include "model/executable.h"

namespace graphlint::model {

// A kernel loaded an address from memory, and followed it, after its buffer had been released.
struct DanglingPointer {
  Use use;              // of that buffer
  AllocationRef table;  // that held the address; may be null
  Call stored;          // the last write to the table; its serial is 0 if that is not known
};

struct MeasuredAction {
  // In its measurement's graph. Its action has the measured uses in place of those that were inferred.
  const Node* node = nullptr;
  std::shared_ptr<const Action> inferred;
  std::vector<events::LoadedAddress> addresses{};
  bool is_cut = false;                      // by a limit or a fault
  bool is_whole = false;                    // nor does it have accesses that the probe cannot see
  std::vector<DanglingPointer> dangling{};  // in a launch

  [[nodiscard]] const std::vector<Use>& uses() const { return node->action->uses; }
};

struct Measurement {
  // A snapshot in which measured kernels have their measured uses. For eager work it has one node, and no info.
  std::shared_ptr<const Graph> graph;
  std::vector<MeasuredAction> kernels{};  // those that were measured, by their nodes' ids
  Executable::LastLaunch issued{};        // of eager work too

  std::weak_ptr<const Executable> executable{};
  std::uint64_t launch = 0;  // among its executable's, from 1
  bool can_signal = false, has_faulted = false;

  [[nodiscard]] const GraphInfo* launched() const { return graph->info.get(); }
  [[nodiscard]] const MeasuredAction* find(NodeId id) const;

  // Whether the node is known to touch no bytes of the allocation but those of its uses. A kernel that was not
  // seen to touch it at all may do so another time.
  [[nodiscard]] bool bounds(const Node& node, const Allocation& allocation) const;
};

// Cuts a kernel's ranges where allocations end. An address belongs to what the action's arguments were bound to, and
// else to what lies there now. False if there were too many pieces.
[[nodiscard]] bool bind_ranges(const Memory& memory, const Action& inferred, const events::KernelFootprint& footprint,
                               std::vector<Use>& uses);

}  // namespace graphlint::model
