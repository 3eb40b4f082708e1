// What the rules say about a node that a launch had begun and not ended.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <unordered_map>

#include "analyzers/rule.h"
#include "model/progress.h"

namespace graphlint::analyzers {

// With `--probe progress`, follows who writes each buffer, so that a finding can say where a node's inputs came from.
class RunningNodeRule : public Rule {
 public:
  using Rule::Rule;

  void on_work(const model::Work& work) override;
  void on_launch(const model::Launch& launch) override;

 protected:
  using Position = model::Progress::Position;

  static Sighting sighting_at(const Position& position, Level level);  // of the first node that runs
  static std::string name_of_launch(const Position& position);         // "launch 3 of graph 1"

  // The launch, the node's operands and their writers, and the other nodes that run.
  void add_context(const Position& position, Finding& finding) const;

 private:
  struct Writers {
    std::weak_ptr<const model::Allocation> buffer;
    std::deque<model::Worker> latest;
  };

  void note_write(const model::AllocationRef& buffer, const model::Worker& writer);
  [[nodiscard]] std::optional<model::Worker> writer_before(const Position& position, const model::Use& input) const;

  std::unordered_map<std::uint64_t, Writers> writers_;  // by allocation number
  std::size_t next_sweep_ = 0;
};

}  // namespace graphlint::analyzers
