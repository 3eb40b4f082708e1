// The operands that are read for one launch or one eager action, and the slots that their sums arrive in.
#pragma once

#include <span>
#include <vector>

#include "recorder/probes/values/jobs.h"
#include "recorder/probes/values/targets.h"
#include "recorder/probes/words.h"

namespace graphlint::recorder::values {

class Scans {
 public:
  static constexpr std::size_t kWordsInSlot = sizeof(Slot) / sizeof(std::uint64_t);

  // Of allocation nodes, only these may be read.
  explicit Scans(events::ContextId context, std::vector<events::Region> own_allocations = {})
      : context_(context), own_allocations_(std::move(own_allocations)) {}

  // Takes those that can be read from the context. The recorder's mutex must be held.
  void add(std::uint32_t node, const Targets& targets);

  // Of those added since `earlier` was taken.
  [[nodiscard]] Run run_since(const Run& earlier) const;

  [[nodiscard]] std::vector<Job> jobs() const;
  [[nodiscard]] std::size_t words() const { return slots_ * kWordsInSlot; }

  // Without the operands whose slots were not written, as in a branch that was not taken.
  [[nodiscard]] std::vector<events::ActionValues> read(const probes::Words& slots) const;
  [[nodiscard]] bool met_nan(const probes::Words& slots) const;

 private:
  struct Scan {
    std::uint32_t node;
    Target target;
    Cut cut;
  };

  [[nodiscard]] bool can_read(const Cut& cut) const;

  events::ContextId context_;
  std::vector<events::Region> own_allocations_;
  std::vector<Scan> scans_;
  std::uint32_t slots_ = 0;
};

// Enough for every slot, up to what fills a GPU.
unsigned blocks_for(std::uint64_t slots);

}  // namespace graphlint::recorder::values
