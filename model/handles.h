// Graphs and executables that are used although they do not exist, and what became of them.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "model/captures.h"
#include "model/executables.h"

namespace graphlint::model {

// It sees each event before the graphs and the executables do.
class Handles {
 public:
  Handles(ProcessFacts& facts, const Calls& calls, Observers& observers, const Graphs& graphs, const Captures& captures,
          const Executables& executables)
      : facts_(facts),
        calls_(calls),
        observers_(observers),
        graphs_(graphs),
        captures_(captures),
        executables_(executables) {}

  void on(const events::GraphCreated& /*created*/) { graph_unset_.reset(); }
  void on(const events::CaptureBegan& /*began*/) { graph_unset_.reset(); }
  void on(const events::GraphCopied& copied);
  void on(const events::GraphDestroyed& destroyed);
  void on(const events::Instantiated& instantiated);
  void on(const events::ExecUpdated& updated);
  void on(const events::NodeChanged& changed);
  void on(const events::ExecDestroyed& destroyed);
  void on(const events::GraphLaunched& launched) { require(launched.exec, launched.call); }

  // True if the call failed for its handle.
  bool take(const events::CallFailed& failed, const Failure& failure);

  // Remembers a call that was to return a handle. `is_reported` says that it already belongs to another fault.
  void note_unset(const Failure& failure, bool is_reported);

  // After a fault on the GPU every call fails.
  void stop() { has_stopped_ = true; }

 private:
  struct Tombstone {
    Call destroyed;
    std::shared_ptr<const GraphInfo> graph;
  };
  struct Unset {
    Failure by;
    bool is_reported = false;
  };
  enum class Driver : bool { kAccepted, kRefused };

  bool require(events::GraphHandle graph, events::Call call, bool is_destruction = false);
  bool require(events::ExecHandle exec, events::Call call, bool is_destruction = false);
  void report(BadHandle bad, std::uint64_t handle, Driver driver);
  void bury(std::uint64_t handle, Tombstone tombstone);

  ProcessFacts& facts_;
  const Calls& calls_;
  Observers& observers_;
  const Graphs& graphs_;
  const Captures& captures_;
  const Executables& executables_;

  std::unordered_map<std::uint64_t, Tombstone> tombstones_, older_tombstones_;
  std::optional<Unset> graph_unset_, executable_unset_;
  bool has_stopped_ = false;
};

}  // namespace graphlint::model
