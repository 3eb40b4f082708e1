// Collects what the rules report in one process, as one finding for each identity.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "analyzers/causes.h"
#include "analyzers/finding.h"
#include "model/process_facts.h"
#include "model/tests.h"

namespace graphlint::analyzers {

// One occurrence of a fault. With its rule and its test, all but the level, the ties and the time make up its identity.
struct Sighting {
  Level level{};
  model::Call call;
  const model::Allocation* buffer = nullptr;
  std::array<const model::Kernel*, 2> kernels{};
  const model::GraphInfo* graph = nullptr;
  Ties ties{};
  model::Call counterpart{};   // the other half of a pair that is at fault together
  std::string_view variety{};  // a constant
  // The serial of the call at which it happened, from a rule that can report it later. By default that is the present
  // one, or `call` once the process has ended.
  std::uint64_t when = 0;
  bool is_second_look = false;  // at an occurrence that may have been counted
};

class Findings {
 public:
  // A dump has no tests.
  explicit Findings(const model::Tests* tests = nullptr) : tests_(tests) {}

  // `make` returns the finding's words and picture. It runs only for the first sighting of an identity, or for one
  // of a higher level, so a fault that repeats a million times stays cheap.
  template <class Make>
  Finding& report(const RuleInfo& rule, const Sighting& sighting, Make make) {
    Finding& finding = note(rule, sighting);
    const bool is_new = finding.occurrences == 0;
    if (is_new || !sighting.is_second_look) ++finding.occurrences;
    if (is_new || sighting.level > finding.level) replace(finding, make(), sighting);
    return finding;
  }

  // For a possibility that has since been ruled out. It must not be reported again.
  void withdraw(const Finding& finding) { withdrawn_.insert(&finding); }

  void note_process_end() { has_ended_ = true; }

  // What a rule had to leave unchecked.
  void note_blind_spot(std::string text, bool hides_too_much = false) {
    blind_spots_.insert(std::move(text));
    is_incomplete_ |= hides_too_much;
  }
  [[nodiscard]] const std::set<std::string>& blind_spots() const { return blind_spots_; }
  [[nodiscard]] bool is_incomplete() const { return is_incomplete_; }

  // For what a finding points into, beyond its own process.
  void keep_alive(std::shared_ptr<const void> symbols) { other_symbols_ = std::move(symbols); }
  [[nodiscard]] const std::shared_ptr<const void>& other_symbols() const { return other_symbols_; }

  std::optional<model::ComparedCounts> compared;

  // In order of their first report, each with what may explain it. `input` tells apart those of different dumps.
  std::vector<Finding> take(const std::string& input = "");

 private:
  using Key = std::tuple<const RuleInfo*, std::array<const void*, 9>, std::array<std::uint64_t, 2>>;

  Finding& note(const RuleInfo& rule, const Sighting& sighting);
  void replace(Finding& finding, Finding made, const Sighting& sighting) const;
  [[nodiscard]] const model::Test* test_of(const Sighting& sighting) const;

  const model::Tests* tests_;
  std::deque<TiedFinding> findings_;
  std::map<Key, TiedFinding*> by_identity_;
  std::set<const Finding*> withdrawn_;
  std::set<std::string> blind_spots_;
  std::shared_ptr<const void> other_symbols_;
  bool is_incomplete_ = false, has_ended_ = false;
};

}  // namespace graphlint::analyzers
