#include "report/baseline.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "report/escape.h"
#include "report/fingerprint.h"
#include "report/place.h"

namespace graphlint::report {
namespace {

using analyzers::Finding;
using Indices = std::vector<std::size_t>;

BaselineEntry entry_of(const Finding& finding, const Sources& sources) {
  constexpr std::size_t kLongestCode = 200;
  const Identity identity = identity_of(finding, sources);
  const Place place = place_of(finding, sources);
  return {.rule = identity.rule,
          .file = identity.file,
          .function = identity.function,
          .kernels = identity.kernels,
          .code = place.code ? valid_utf8(place.code->substr(place.column - 1, kLongestCode)) : "",
          .fingerprint = identity.fingerprint(),
          .level = finding.level};
}

// Pairs each entry with at most one finding.
class Matching {
 public:
  Matching(const Baseline& baseline, const Report& report) {
    for (const BaselineEntry& entry : baseline) unused_.push_back(&entry);
    for (const Finding& finding : report.analysis.findings) {
      open_.push_back(found_.size());
      found_.push_back(entry_of(finding, report.sources));
    }
    // Unchanged lines go first, so that of two findings with one fingerprint it is the new one that is reported.
    accepted_ = pair_by([](const BaselineEntry& entry) { return Key(entry.fingerprint, entry.code, entry.level); });
    for (const std::size_t index :
         pair_by([](const BaselineEntry& entry) { return Key(entry.fingerprint, "", entry.level); }))
      accepted_.push_back(index);
    unaccepted_ = open_;
    // An entry whose finding has grown more serious accepts nothing, but it does still fire.
    pair_by([](const BaselineEntry& entry) { return Key(entry.fingerprint, "", {}); });
  }

  // As indices into the report's findings.
  [[nodiscard]] const Indices& accepted() const { return accepted_; }
  [[nodiscard]] const Indices& unaccepted() const { return unaccepted_; }
  [[nodiscard]] const BaselineEntry& entry_for(std::size_t finding) const { return found_[finding]; }

  [[nodiscard]] Baseline unused() const {
    Baseline unused;
    for (const BaselineEntry* entry : unused_) unused.push_back(*entry);
    std::ranges::stable_sort(unused, {}, &BaselineEntry::fingerprint);
    return unused;
  }

 private:
  using Key = std::tuple<std::string_view, std::string_view, analyzers::Level>;

  // Gives each open finding the unused entry with its texts and the least level to spare. Returns those that got one.
  Indices pair_by(Key (*key_of)(const BaselineEntry&)) {
    std::multimap<Key, std::size_t> entries;
    for (std::size_t at = 0; at < unused_.size(); ++at) entries.emplace(key_of(*unused_[at]), at);
    Indices paired;
    for (const std::size_t index : std::exchange(open_, {})) {
      const Key key = key_of(found_[index]);
      const auto best = entries.lower_bound(key);
      if (best == entries.end() || std::get<0>(best->first) != std::get<0>(key) ||
          std::get<1>(best->first) != std::get<1>(key)) {
        open_.push_back(index);
        continue;
      }
      paired.push_back(index);
      unused_[best->second] = nullptr;
      entries.erase(best);
    }
    std::erase(unused_, nullptr);
    return paired;
  }

  std::vector<const BaselineEntry*> unused_;
  Baseline found_;
  Indices open_, accepted_, unaccepted_;
};

}  // namespace

Baseline baseline_of(const Report& report, const Baseline& kept) {
  Baseline baseline = kept;
  const Matching matching(kept, report);
  for (const std::size_t index : matching.unaccepted()) baseline.push_back(matching.entry_for(index));
  std::ranges::sort(baseline, {}, [](const BaselineEntry& entry) {
    return std::tie(entry.file, entry.function, entry.rule, entry.kernels, entry.code, entry.level);
  });
  return baseline;
}

void apply_baseline(const Baseline& baseline, Report& report) {
  const Matching matching(baseline, report);
  std::vector<Finding> findings = std::exchange(report.analysis.findings, {});
  for (const std::size_t index : matching.accepted())
    report.accepted.push_back({std::move(findings[index]), AcceptedFinding::By::kBaseline, "it is in the baseline"});
  for (const std::size_t index : matching.unaccepted()) report.analysis.findings.push_back(std::move(findings[index]));
  if (report.totals.why_empty.empty() && !report.is_incomplete()) report.no_longer_firing = matching.unused();
}

}  // namespace graphlint::report
