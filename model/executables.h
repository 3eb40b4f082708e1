// Executable graphs: their instantiation, updates and launches.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "model/graphs.h"
#include "model/hazards.h"

namespace graphlint::model {

class Executables {
 public:
  Executables(ProcessFacts& facts, const Calls& calls, Observers& observers, Streams& streams, Memory& memory,
              Actions& actions, Hazards& hazards, Graphs& graphs)
      : facts_(facts),
        calls_(calls),
        observers_(observers),
        streams_(streams),
        memory_(memory),
        actions_(actions),
        hazards_(hazards),
        graphs_(graphs) {}

  void on(const events::Instantiated& instantiated);
  void on(const events::ExecUpdated& updated);
  void on(const events::NodeChanged& changed);
  void on(const events::NodeEnabled& enabled);
  void on(const events::ExecDestroyed& destroyed) { retire(destroyed.exec); }
  void on(const events::GraphLaunched& launched) { launch(launched, Outcome::kRan); }
  void on(const events::Named& named);
  void on(const events::PinnedMemoryChanged& changed);
  void finish();

  enum class Outcome : bool { kRefused, kRan };
  void launch(const events::GraphLaunched& launched, Outcome outcome);

  [[nodiscard]] const Executable* find(events::ExecHandle handle) const { return look_up(handle); }

  // Those whose last launch is not known to have finished, latest first.
  [[nodiscard]] std::vector<const Executable*> pending() const;

 private:
  [[nodiscard]] Executable* look_up(events::ExecHandle handle) const;
  void run(Executable& executable, Stream& stream, const Call& call, const Executable::Changes& changes);
  void retire(events::ExecHandle handle);

  ProcessFacts& facts_;
  const Calls& calls_;
  Observers& observers_;
  Streams& streams_;
  Memory& memory_;
  Actions& actions_;
  Hazards& hazards_;
  Graphs& graphs_;

  std::unordered_map<events::ExecHandle, std::shared_ptr<Executable>> live_;
  mutable std::pair<events::ExecHandle, Executable*> last_looked_up_{};
  std::vector<std::shared_ptr<Executable>> destroyed_in_flight_;
  Epoch last_launch_;
};

}  // namespace graphlint::model
