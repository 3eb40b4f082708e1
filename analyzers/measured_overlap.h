// What it means when measured bytes overlap, and what becomes of a doubt that a measurement can settle.
#pragma once

#include <algorithm>
#include <map>

#include "analyzers/findings.h"
#include "model/measurement.h"

namespace graphlint::analyzers {

// Of two accesses that nothing orders. That of several is the greatest.
enum class Contact : std::uint8_t {
  kUnmeasured,
  kApart,      // or both atomic
  kFlag,       // one word, which one may poll while the other writes it
  kHandshake,  // likewise, but more. Either may order the two pieces of work, and all before and after them.
  kRace,
};

// For uses that overlap, of which one writes. kUnmeasured unless both are exact and one was measured.
Contact judge_overlap(const model::Worker& one, const model::Use& ones, const model::Worker& other,
                      const model::Use& others);

inline bool is_handshake(Contact contact) { return contact == Contact::kFlag || contact == Contact::kHandshake; }

// From the first to the last byte that both span.
model::Region common_span(const model::Use& one, const model::Use& other);

// "measured in launch 3: both touch bytes 256 to 767 of it"
Detail describe_overlap(const model::Use& one, const model::Use& other, std::uint64_t launch);

// For a note about a conflict, in a run without the probe.
Detail suggest_footprints();

// Findings short of an error, each with the pairs of accesses that it stands for.
template <class Pair>
class Doubts {
 public:
  void add(Finding& finding, const Pair& pair) {
    constexpr std::size_t kMostPairs = 1 << 12;
    if (finding.level == Level::kError) return;
    auto& pairs = by_finding_[&finding];
    if (contacts_.size() < kMostPairs || contacts_.contains(pair)) {
      pairs.insert(&contacts_[pair]);
    } else {
      pairs.insert(&kNeverMeasured);
    }
  }

  // `judge` says what one measurement shows of a pair.
  template <class Judge>
  void measure(Judge judge) {
    for (auto& [pair, contact] : contacts_) contact = std::max(contact, judge(pair));
  }

  // When the process ends. If all its pairs were apart, a note goes and a warning becomes one, as it does for flags.
  void settle(Findings& findings) const {
    for (const auto& [finding, pairs] : by_finding_) {
      const auto all_are = [&pairs = pairs](Contact wanted) {
        return std::ranges::all_of(pairs, [wanted](const Contact* contact) { return *contact == wanted; });
      };
      const bool are_apart = all_are(Contact::kApart);
      if (finding->level == Level::kNote && are_apart) findings.withdraw(*finding);
      if (finding->level != Level::kWarning || !(are_apart || all_are(Contact::kFlag))) continue;
      finding->level = Level::kNote;
      finding->details.push_back(
          {are_apart ? "their bytes lay apart in the launches that were measured"
                     : "they share one word, so this is fine if that is a flag which the kernel polls"});
    }
  }

 private:
  static constexpr Contact kNeverMeasured = Contact::kUnmeasured;
  std::map<Pair, Contact> contacts_;
  std::map<Finding*, std::set<const Contact*>> by_finding_;
};

}  // namespace graphlint::analyzers
