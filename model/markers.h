// The numbers by which the probes know an executable's nodes.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "model/executables.h"

namespace graphlint::model {

class Markers {
 public:
  struct Marked {
    std::weak_ptr<const Executable> executable;
    std::vector<NodeId> nodes;
    std::deque<Call> latest_launches;  // the last one first
  };
  using All = std::map<events::MarkersId, std::shared_ptr<Marked>>;

  Markers(const Graphs& graphs, const Executables& executables) : graphs_(graphs), executables_(executables) {}

  void on(const events::MarkersAdded& added);
  void on(const events::GraphLaunched& launched) {
    if (!marked_.empty()) note_launch(launched);
  }

  // Null if no probe was added to it.
  [[nodiscard]] std::shared_ptr<const Marked> find(const Executable& executable) const { return look_up(executable); }
  [[nodiscard]] const All& all() const { return marked_; }

 private:
  void note_launch(const events::GraphLaunched& launched);
  [[nodiscard]] std::shared_ptr<Marked> look_up(const Executable& executable) const;
  void forget_destroyed();

  const Graphs& graphs_;
  const Executables& executables_;
  All marked_;
  std::unordered_map<const Executable*, std::shared_ptr<Marked>> by_executable_;
  std::size_t next_sweep_ = 0;
};

}  // namespace graphlint::model
