// What the rules about released memory share: a graph that is put to use although some of its memory has gone.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "analyzers/rule.h"

namespace graphlint::analyzers {

Level level_of(model::Certainty certainty);

// What the graph would miss if it were launched now. A graph's own allocations come back with each launch.
std::optional<model::Loss> loss_to(const model::Executable& executable, const model::Node& node, const model::Use& use);

// Whether the framework that made this launch passes the buffer to the node, and so compares its address first.
bool is_checked_at_launch(const model::Call& launch, const model::GraphInfo& graph, const model::Node& node);

class StaleMemoryRule : public Rule {
 public:
  struct Stale {
    const model::Node* node;
    const model::Use* use;
    model::Loss loss;
    const model::DanglingPointer* pointer = nullptr;  // if the address lies in device memory, and in no argument

    // The capture took it from a pool that eager work uses too, and gave it back.
    [[nodiscard]] bool is_temporary() const;
  };

  StaleMemoryRule(Context context, const RuleInfo& rule) : Rule(context), rule_(rule) {}

  void on_launch(const model::Launch& launch) override;
  void on_measured(const std::shared_ptr<const model::Measurement>& measurement) override;
  void on_failure(const model::Failure& failure, const model::Executable* executable) override;
  void on_executable_retired(const model::Executable& executable, bool destroyed) override;
  void on_process_end() override;

 protected:
  [[nodiscard]] virtual bool concerns(const model::Allocation& allocation) const = 0;

  // Sets the message, the label and the help.
  virtual void word(Finding& finding, const std::string& graph, const Stale& stale) const = 0;

 private:
  // The uses of one buffer by one kernel, the surest first.
  using Uses = std::vector<Stale>;
  using UsesKey = std::tuple<std::uint64_t, std::uint64_t, const model::Kernel*>;

  struct Replays {
    std::uint64_t count = 0;
    model::Call first;
    std::string first_graph;
    std::set<std::uint32_t> graphs;
  };
  struct Afflicted {
    std::map<UsesKey, Finding*> reported;
    std::uint64_t launches = 0;  // since it was last examined
    const model::Test* test = nullptr;
  };

  static UsesKey key_of(const Stale& stale);
  static std::vector<Uses> grouped(std::vector<Stale> stale);
  void examine(const model::Launch& launch);
  Replays& replays_of(Finding& finding, const model::Executable& executable, const model::Call& launch);
  void count_launches(const Afflicted& afflicted);
  [[nodiscard]] bool is_replaced_in_place(const model::Launch& launch, const Stale& stale) const;
  Finding& report(const Uses& uses, const std::shared_ptr<const model::Graph>& graph, Tie tie, const Detail& sequel);
  [[nodiscard]] Finding make_finding(const Uses& uses, const std::shared_ptr<const model::Graph>& graph) const;
  void say_who_owns_it(Finding& finding, const Stale& stale) const;

  const RuleInfo& rule_;
  std::unordered_map<const model::Executable*, Afflicted> afflicted_;
  std::unordered_map<Finding*, Replays> replays_;
};

}  // namespace graphlint::analyzers
