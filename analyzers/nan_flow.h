// Follows each NaN from the node that made it, through all the work that passes it on.
#pragma once

#include <memory>
#include <vector>

#include "analyzers/address_map.h"
#include "model/reading.h"

namespace graphlint::analyzers {

class NanFlow {
 public:
  // A node that wrote a NaN, and read none.
  struct Origin {
    model::Launched launch;
    model::ActionValues action;
    model::OperandValues output;  // with only the NaNs that are new
    model::AllocationRef unsearched_input;
  };

  struct Passage {
    const model::OperandValues* operand = nullptr;
    std::shared_ptr<const Origin> origin;
    std::uint64_t written_in = 0;  // the serial of the launch that left it there; 0 after eager work
  };

  // Where one action met NaNs that a node had made.
  struct Step {
    std::vector<Passage> inputs, outputs;
  };
  Step follow(const model::Launched* launch, const model::ActionValues& action);

 private:
  struct Taint {
    std::uint64_t allocation = 0;
    std::shared_ptr<const Origin> origin;  // null if no node made it
    std::uint64_t written_in = 0;
  };

  [[nodiscard]] std::shared_ptr<const Origin> explain(const model::Launched* launch, const model::ActionValues& action,
                                                      const model::OperandValues& output) const;
  [[nodiscard]] const Taint* taint_of(const model::OperandValues& operand) const;
  [[nodiscard]] const Taint* taint_in(const model::Allocation& buffer) const;

  AddressMap<Taint> taints_;  // the last NaNs that were written to each place, and may be gone by now
};

}  // namespace graphlint::analyzers
