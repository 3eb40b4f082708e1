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

class UnusedEntries {
 public:
  explicit UnusedEntries(const Baseline& baseline) {
    for (const BaselineEntry& entry : baseline) entries_.emplace(entry.fingerprint, &entry);
  }

  // Uses up the entry that accepts `found` with the least to spare, if there is one.
  bool take(const BaselineEntry& found, bool needs_same_code) {
    auto best = entries_.end();
    for (auto [next, end] = entries_.equal_range(found.fingerprint); next != end; ++next) {
      const BaselineEntry& entry = *next->second;
      if (entry.level < found.level || (needs_same_code && entry.code != found.code)) continue;
      if (best == entries_.end() || entry.level < best->second->level) best = next;
    }
    if (best == entries_.end()) return false;
    entries_.erase(best);
    return true;
  }

  // An entry whose finding has grown more serious accepts nothing, but it does still fire.
  void drop_one(const std::string& fingerprint) {
    if (const auto entry = entries_.find(fingerprint); entry != entries_.end()) entries_.erase(entry);
  }

  [[nodiscard]] Baseline rest() const {
    Baseline rest;
    for (const auto& [fingerprint, entry] : entries_) rest.push_back(*entry);
    return rest;
  }

 private:
  std::multimap<std::string, const BaselineEntry*> entries_;
};

}  // namespace

Baseline baseline_of(const Report& report) {
  Baseline baseline;
  for (const Finding& finding : report.analysis.findings) baseline.push_back(entry_of(finding, report.sources));
  std::ranges::sort(baseline, {}, [](const BaselineEntry& entry) {
    return std::tie(entry.file, entry.function, entry.rule, entry.kernels, entry.code, entry.level);
  });
  return baseline;
}

void apply_baseline(const Baseline& baseline, Report& report) {
  UnusedEntries unused(baseline);
  // Unchanged lines go first, so that of two findings with one fingerprint it is the new one that is reported.
  for (const bool needs_same_code : {true, false}) {
    for (Finding& finding : std::exchange(report.analysis.findings, {})) {
      if (unused.take(entry_of(finding, report.sources), needs_same_code)) {
        report.accepted.push_back({std::move(finding), AcceptedFinding::By::kBaseline, "it is in the baseline"});
      } else {
        report.analysis.findings.push_back(std::move(finding));
      }
    }
  }
  for (const Finding& finding : report.analysis.findings)
    unused.drop_one(identity_of(finding, report.sources).fingerprint());
  if (report.totals.why_empty.empty()) report.no_longer_firing = unused.rest();
}

}  // namespace graphlint::report
