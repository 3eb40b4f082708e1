// Where launches stand, by the markers of `--probe progress`.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "model/executables.h"

namespace graphlint::model {

class Progress {
 public:
  struct Position {
    const Executable* executable = nullptr;
    std::uint64_t launch = 0;            // from 1
    Call launched;                       // with a serial of 0 if too many were queued behind it
    std::vector<const Node*> running{};  // never empty, and without those that hold another that runs
    std::uint32_t seconds = 0;           // for which it had stood there
  };

  Progress(ProcessFacts& facts, const Graphs& graphs, const Executables& executables)
      : facts_(facts), graphs_(graphs), executables_(executables) {}

  void on(const events::MarkersAdded& added);
  void on(const events::ProgressSeen& seen);
  void on(const events::GraphLaunched& launched) {
    if (!marked_.empty()) note_launch(launched);
  }
  void finish();

  [[nodiscard]] bool has_markers(const Executable& executable) const { return find(executable) != nullptr; }

  // Of the launches that were last seen inside a node.
  [[nodiscard]] std::vector<Position> positions() const;

 private:
  struct Marked {
    std::weak_ptr<const Executable> executable;
    std::vector<NodeId> nodes;
    std::deque<Call> latest_launches;
    events::ProgressSeen seen;
  };

  void note_launch(const events::GraphLaunched& launched);
  [[nodiscard]] Marked* find(const Executable& executable) const;
  void forget_destroyed();

  ProcessFacts& facts_;
  const Graphs& graphs_;
  const Executables& executables_;
  std::map<events::MarkersId, std::shared_ptr<Marked>> marked_;
  std::unordered_map<const Executable*, std::shared_ptr<Marked>> by_executable_;
  std::size_t next_sweep_ = 0;
};

}  // namespace graphlint::model
