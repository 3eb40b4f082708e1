// Two accesses that nothing orders, of which at least one belongs to a graph launch.
#pragma once

#include <memory>

#include "model/executable.h"

namespace graphlint::model {

struct Conflict {
  struct Side {
    const Allocation* allocation = nullptr;
    Touch touch;
    Worker worker;
    StreamName stream;
    const GraphInfo* graph = nullptr;  // the rest is set for a launch only
    Call launch;
    std::shared_ptr<const Executable> executable;  // null if it has been destroyed
  };

  Side earlier, later;
  bool may_be_signalled = false;  // a host function or a flag could have told the program that the earlier was over

  // The later one's block was handed out at the address of the earlier one's.
  [[nodiscard]] bool is_reuse() const { return earlier.allocation != later.allocation; }
};

}  // namespace graphlint::model
