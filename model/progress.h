// Where launches stand, by the markers of `--probe progress`.
#pragma once

#include <map>
#include <vector>

#include "model/markers.h"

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

  Progress(ProcessFacts& facts, const Markers& markers) : facts_(facts), markers_(markers) {}

  void on(const events::ProgressSeen& seen);
  void finish();

  [[nodiscard]] bool has_markers(const Executable& executable) const {
    return facts_.has(events::Probe::kProgress) && markers_.find(executable);
  }

  // Of the launches that were last seen inside a node.
  [[nodiscard]] std::vector<Position> positions() const;

 private:
  ProcessFacts& facts_;
  const Markers& markers_;
  std::map<events::MarkersId, events::ProgressSeen> inside_nodes_;
};

}  // namespace graphlint::model
