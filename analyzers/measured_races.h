// The races between a measured launch and other measured work.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "analyzers/exact_uses.h"
#include "analyzers/measured_overlap.h"
#include "model/conflict.h"

namespace graphlint::analyzers {

class MeasuredRaces {
 public:
  // `measured` says which bytes.
  using Report = std::function<void(const model::Conflict& conflict, const Detail& measured)>;

  MeasuredRaces(const model::Timeline& timeline, Findings& findings) : timeline_(timeline), findings_(findings) {}

  // The finding of a conflict that was only inferred.
  void doubt(Finding& finding, const model::Conflict& conflict);
  void add(const std::shared_ptr<const model::Measurement>& measurement, const Report& report);
  void settle() const { doubts_.settle(findings_); }

 private:
  // All the launches of a graph, or all the eager work of one kernel from one place.
  struct Party {
    const model::GraphInfo* graph = nullptr;
    const model::Stack* stack = nullptr;
    const model::Kernel* kernel = nullptr;
    auto operator<=>(const Party&) const = default;
  };
  struct Pair {
    Party one, other;
    std::uint64_t allocation = 0;
    auto operator<=>(const Pair&) const = default;
  };
  struct Measured {
    std::shared_ptr<const model::Measurement> measurement;
    ExactUses uses;
    Party party;
  };

  static Party party_of(const model::GraphInfo* graph, const model::Worker& worker);
  static Pair pair_of(Party one, Party other, std::uint64_t allocation);
  void compare(const Measured& earlier, const Measured& later, const Report& report);

  const model::Timeline& timeline_;
  Findings& findings_;
  std::deque<Measured> launches_, eager_work_;  // that have not finished
  model::Clock flagged_;                        // work that comes before the writing of a flag that other work polls
  Doubts<Pair> doubts_;
};

}  // namespace graphlint::analyzers
