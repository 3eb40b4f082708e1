#include "analyzers/rule.h"

#include <algorithm>
#include <array>

namespace graphlint::analyzers {

#define RULE(name) const RuleEntry& name();
#include "analyzers/rule_list.def"

std::span<const RuleEntry* const> all_rules() {
#define RULE(name) &name(),
  static const std::array kRules{
#include "analyzers/rule_list.def"
  };
  return kRules;
}

const RuleInfo* find_rule(std::string_view id) {
  const auto rules = all_rules();
  const auto found = std::ranges::find(rules, id, [](const RuleEntry* rule) { return rule->info.id; });
  return found != rules.end() ? &(*found)->info : nullptr;
}

}  // namespace graphlint::analyzers
