// Adds up the obstacles over the calls of one step, and tells those that stay from set-up and from consequences.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "analyzers/steps/variation.h"

namespace graphlint::analyzers {

class StepSeries {
 public:
  // One kind of obstacle at one line.
  struct Tally {
    Obstacle first;
    std::uint64_t calls = 0, last_call = 0;
    std::vector<Detail> details{};
  };
  struct Result {
    std::vector<Tally> obstacles, set_up;  // those that a capture refuses come first
  };

  // Of a call that was cut short, the log is empty.
  void add_call(std::vector<Obstacle> obstacles, StepLog log);
  void add_idle_call() { was_idle_ = true; }

  [[nodiscard]] std::uint64_t calls() const { return calls_; }
  Result finish();

 private:
  // How one action has changed from call to call.
  struct Trend {
    Variation first;
    std::uint64_t first_call = 0;  // the later of the two
    double last_change = 0;
    std::uint64_t changes = 0, equal_changes = 0, unexplained = 0;

    void add(const Variation& variation);
    [[nodiscard]] bool is_obstacle() const;
  };
  using Key = std::tuple<std::string, Obstacle::Kind, const model::Frame*>;

  static Key key_of(const model::Call& call, Obstacle::Kind kind);
  Tally& tally_of(const Obstacle& obstacle);
  void count(Obstacle obstacle, std::uint64_t call);
  void compare(const StepLog& log);
  void keep_skipped(StepLog& log);
  void settle(const Trend& trend);
  [[nodiscard]] bool is_set_up(const Tally& tally) const;

  std::uint64_t calls_ = 0;
  bool was_idle_ = false;
  StepLog previous_;
  std::map<Key, Tally> tallies_;
  std::map<std::pair<std::size_t, Obstacle::Kind>, Trend> trends_;
};

}  // namespace graphlint::analyzers
