#include "report/baseline_matching.h"

#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

namespace graphlint::report {
namespace {

// What an entry and a candidate must have in common.
struct Pass {
  bool same_code = false, same_buffer_code = false;
  enum class Blind : std::uint8_t { kNeither, kEntry, kCandidate };  // which of them was made without the sources
  Blind blind = Blind::kNeither;
  bool any_level = false;
};

class Matcher {
 public:
  Matcher(const Baseline& baseline, const std::vector<Candidate>& candidates) {
    for (const BaselineEntry& entry : baseline) unused_.push_back(&entry);
    for (const Candidate& candidate : candidates) open_.push_back(&candidate);
  }

  // Gives each open candidate the unused entry with its texts and the least level to spare.
  void pair(Pass pass, std::vector<const Candidate*>& paired) {
    Entries entries;
    for (std::size_t at = 0; at < unused_.size(); ++at) {
      if (pass.blind != Pass::Blind::kEntry || is_blind(*unused_[at])) entries.emplace(key_of(*unused_[at], pass), at);
    }
    for (const Candidate* candidate : std::exchange(open_, {}))
      (take(*candidate, pass, entries) ? paired : open_).push_back(candidate);
    std::erase(unused_, nullptr);
  }

  [[nodiscard]] Baseline unused() const {
    Baseline unused;
    for (const BaselineEntry* entry : unused_) unused.push_back(*entry);
    return unused;
  }

 private:
  using Texts = std::tuple<std::string_view, std::string_view, std::string_view>;
  using Entries = std::multimap<std::pair<Texts, analyzers::Level>, std::size_t>;

  static bool is_blind(const BaselineEntry& entry) { return entry.code.empty() && entry.buffer_code.empty(); }

  static Entries::key_type key_of(const BaselineEntry& entry, Pass pass) {
    const std::string_view none;
    return {Texts(entry.identity.empty() ? entry.fingerprint : entry.identity, pass.same_code ? entry.code : none,
                  pass.same_buffer_code ? entry.buffer_code : none),
            pass.any_level ? analyzers::Level::kNote : entry.level};
  }

  bool take(const Candidate& candidate, Pass pass, Entries& entries) {
    for (const BaselineEntry& own : candidate.entries) {
      if (pass.blind == Pass::Blind::kCandidate && !is_blind(own)) continue;
      const Entries::key_type key = key_of(own, pass);
      const auto best = entries.lower_bound(key);
      if (best == entries.end() || best->first.first != key.first) continue;
      unused_[best->second] = nullptr;
      entries.erase(best);
      return true;
    }
    return false;
  }

  std::vector<const BaselineEntry*> unused_;
  std::vector<const Candidate*> open_;
};

}  // namespace

Matching match(const Baseline& baseline, const std::vector<Candidate>& candidates) {
  Matcher matcher(baseline, candidates);
  Matching matching;
  // Unchanged lines go first, so that of two faults with one identity it is the new one that is reported. Either line
  // may have been reworded, but a fault with two other lines is another fault.
  for (const Pass pass : {Pass{true, true}, Pass{true, false}, Pass{false, true}, Pass{.blind = Pass::Blind::kEntry},
                          Pass{.blind = Pass::Blind::kCandidate}})
    matcher.pair(pass, matching.accepted);

  // An entry whose finding has grown more serious accepts nothing, but it does still fire.
  std::vector<const Candidate*> more_serious;
  for (const Pass pass :
       {Pass{.same_code = true, .any_level = true}, Pass{.same_buffer_code = true, .any_level = true}})
    matcher.pair(pass, more_serious);
  matching.unused = matcher.unused();
  return matching;
}

}  // namespace graphlint::report
