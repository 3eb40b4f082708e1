// Turns what a call logged into an action, whose addresses are bound to the allocations that are live right now.
#pragma once

#include <memory>
#include <unordered_map>

#include "model/action.h"
#include "model/memory.h"
#include "model/operators.h"
#include "model/process_facts.h"
#include "model/streams.h"

namespace graphlint::model {

class Actions {
 public:
  Actions(ProcessFacts& facts, const Calls& calls, const Operators& operators, const Memory& memory, Streams& streams)
      : facts_(facts), calls_(calls), operators_(operators), memory_(memory), streams_(streams) {}

  void on(const events::ModuleUnloaded& unloaded);

  std::shared_ptr<Action> for_node(const events::Operation& operation, const Call& call, const std::string* range);

  // New parameters leave a node where it was captured.
  std::shared_ptr<Action> in_place_of(const Action& old, const events::Operation& operation, const Call& call);
  static std::shared_ptr<Action> made_updatable(Action action);

  // Eager work comes by the million, so each of these overwrites the one before.
  const Action& eager(const events::KernelLaunched& launched);
  const Action& eager(const events::WorkIssued& issued);
  const Action& eager_free(const AllocationRef& allocation, const Call& call);
  [[nodiscard]] const Action& latest_eager() const { return eager_; }

 private:
  Action& reset_eager(NodeKind kind, const Call& call);
  void bind_words(Action& action, std::span<const events::KernelLaunched::Word> words, Pageable pageable);
  void finish(Action& action);
  void bind_node(Action& action, const events::Operation& operation);

  ProcessFacts& facts_;
  const Calls& calls_;
  const Operators& operators_;
  const Memory& memory_;
  Streams& streams_;
  std::unordered_map<events::ModuleHandle, std::shared_ptr<Resource>> modules_;
  Action eager_{.origin = Action::Origin::kEager};
};

}  // namespace graphlint::model
