// A rule watches the model and reports what it finds. Each lives in rules/, under its own name.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "analyzers/findings.h"
#include "model/observer.h"

namespace graphlint::model {
class Process;
}

namespace graphlint::analyzers {

// One instance serves one process.
class Rule : public model::Observer {
 public:
  struct Context {
    const model::Process& process;
    Findings& findings;
    std::size_t earlier_with_values = 0;  // processes of the same trace
  };

  explicit Rule(Context context) : process_(context.process), findings_(context.findings) {}

 protected:
  const model::Process& process_;
  Findings& findings_;
};

struct RuleEntry {
  const RuleInfo& info;
  std::unique_ptr<Rule> (*make)(Rule::Context context);  // null for one that a comparison of two runs reports

  // For a rule that needs nothing but a graph, and so also runs on NVIDIA's dumps. Null for the others.
  void (*check_graph)(const model::Graph& snapshot, Findings& findings) = nullptr;

  events::Capability needs = events::Capability::kDriver;
};

template <class Derived>
std::unique_ptr<Rule> make_rule(Rule::Context context) {
  return std::make_unique<Derived>(context);
}

// In the order in which the manual lists them.
std::span<const RuleEntry* const> all_rules();

// Null for an unknown id.
const RuleInfo* find_rule(std::string_view id);

}  // namespace graphlint::analyzers
