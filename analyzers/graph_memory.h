// The memory that each graph holds, and what the program does with its inputs and outputs.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "analyzers/operand.h"
#include "model/executable.h"

namespace graphlint::analyzers {

// A buffer that the graph needs but did not allocate, or one of its own that outlives its capture.
struct GraphBuffer {
  std::shared_ptr<const model::Allocation> allocation;
  std::vector<model::NodeId> nodes;
  bool is_own = false;
  bool is_input = false, is_output = false;  // both, if nothing declares a direction
  Direction direction{};
  std::optional<model::Worker> last_writer;  // outside the graph
  bool is_rewritten = false;                 // by work that is known to write, after the first replay
  bool never_refreshed = false;              // an input that nothing wrote between two replays
  bool never_read = false;                   // an output that nothing used after a replay
};

struct GraphMemory {
  struct PoolUse {
    std::uint32_t number = 0;
    std::uint64_t reserved_bytes = 0;  // all of the pool's segments, which the graphs that share it share
    std::uint64_t live_bytes = 0;      // its blocks that were in use at the graph's last launch
  };
  std::vector<PoolUse> pools;
  std::uint64_t own_peak_bytes = 0;  // its pool blocks or allocation nodes, at their peak during the capture
  std::uint64_t outside_bytes = 0;
  std::vector<GraphBuffer> buffers;
};

}  // namespace graphlint::analyzers
