// A call that copies a graph into an executable, which is when a probe can add to it.
#pragma once

#include <cuda.h>

#include <array>
#include <cstdint>
#include <functional>

namespace graphlint::recorder {

struct Handover {
  enum class Kind : std::uint8_t { kInstantiation, kInstantiationForDevice, kUpdate, kChildUpdate };

  Kind kind;
  CUgraph graph;
  const CUgraphExec* exec;  // which an instantiation fills in
  CUgraphNode child_node = nullptr;
  std::array<CUgraphNode*, 2> blamed_nodes{};  // where the driver names nodes if it fails

  std::function<bool()> forward{};  // true if it succeeded; the last one counts
  std::function<void()> log{};

  // What happens with no probe.
  [[nodiscard]] bool complete() const { return forward() && (log(), true); }
};

}  // namespace graphlint::recorder
