// Collects findings, merging those of one rule at one line.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "analyzers/finding.h"

namespace graphlint::analyzers {

// Equal for calls that a reader would see as the same place, in any process.
std::string place_key(const model::Call& call);

class Findings {
 public:
  // `make` returns the finding, less its rule, level and call. It runs only for the first report at a line, or for
  // one of a higher level, so a fault that repeats a million times stays cheap.
  template <class Make>
  Finding& report(const RuleInfo& rule, Level level, const model::Call& call, Make make) {
    Finding& finding = find(rule, call);
    if (++finding.occurrences > 1 && level <= finding.level) return finding;
    const std::uint64_t occurrences = finding.occurrences;
    finding = make();
    finding.rule = &rule;
    finding.level = level;
    finding.call = call;
    finding.occurrences = occurrences;
    return finding;
  }

  // In order of their first report.
  std::vector<Finding> take();

  // What a rule that is given only a graph had to leave unchecked.
  std::set<std::string> blind_spots;

 private:
  Finding& find(const RuleInfo& rule, const model::Call& call);

  std::deque<Finding> findings_;
  std::map<std::pair<const RuleInfo*, std::string>, Finding*> by_place_;
  std::map<std::tuple<const RuleInfo*, const model::Stack*, const std::string*>, Finding*> by_stack_;
};

}  // namespace graphlint::analyzers
