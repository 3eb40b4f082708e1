// The common part of stale-address and stale-host-address: a launch of a graph whose memory has been released.
#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "analyzers/rule.h"

namespace graphlint::analyzers {

Level level_of(model::Evidence evidence);

// What the graph would miss if it were launched now. A graph's own allocations come back with each launch.
std::optional<model::Loss> loss_to(const model::Executable& executable, const model::Node& node, const model::Use& use);

class StaleMemoryRule : public Rule {
 public:
  struct Stale {
    const model::Node* node;
    const model::Use* use;
    model::Loss loss;
  };

  StaleMemoryRule(Context context, const RuleInfo& rule) : Rule(context), rule_(rule) {}

  void on_launch(model::Launch& launch) override;
  void on_executable_retired(const model::Executable& executable, bool destroyed) override;
  void on_process_end() override;

 protected:
  [[nodiscard]] virtual bool concerns(const model::Allocation& allocation) const = 0;

  // Sets the message, the label and the help.
  virtual void word(Finding& finding, const std::string& graph, const Stale& stale) const = 0;

 private:
  struct Replays {
    std::uint64_t count = 0;
    model::Call first;
    std::string first_graph;
    std::set<std::uint32_t> graphs;
  };
  struct Afflicted {
    std::vector<Replays*> replays;
    std::map<std::uint64_t, Finding*> reported;  // by the serial of the call to fix
    bool is_serious = false;
  };

  void examine(const model::Launch& launch);
  [[nodiscard]] Finding make_finding(const model::Launch& launch, const std::vector<Stale>& stale) const;
  void say_who_owns_it(Finding& finding, const Stale& stale) const;

  const RuleInfo& rule_;
  std::unordered_map<const model::Executable*, Afflicted> afflicted_;
  std::unordered_map<Finding*, Replays> replays_;
};

}  // namespace graphlint::analyzers
