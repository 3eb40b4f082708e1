#include "analyzers/causes.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

namespace graphlint::analyzers {
namespace {

using CausesByTie = std::map<std::pair<Tie, std::string_view>, std::set<std::size_t>>;

bool lists(const std::vector<std::string_view>& rules, const Finding& finding) {
  return std::ranges::find(rules, finding.rule->id) != rules.end();
}

// Nothing if the occurrence is the same fault as another finding.
std::optional<std::set<FindingKey>> explanations_of(std::size_t own, const Ties& ties, const CausesByTie& causes,
                                                    const std::deque<TiedFinding>& findings) {
  constexpr std::size_t kMostExplanations = 256;
  const Finding& effect = findings[own].finding;
  std::set<FindingKey> keys;
  for (const Cause& row : table_of_causes()) {
    if (!lists(row.effects, effect)) continue;
    for (const Tie& tie : ties) {
      for (const std::string_view rule : row.causes) {
        const auto found = tie.to == row.through ? causes.find({tie, rule}) : causes.end();
        if (found == causes.end()) continue;
        for (const std::size_t index : found->second) {
          const Finding& cause = findings[index].finding;
          if (cause.rule == effect.rule && (index >= own || cause.key == effect.key)) continue;  // only the earlier
          if (row.kind == Cause::Kind::kSameFault && cause.level >= effect.level) return std::nullopt;
          if (keys.size() < kMostExplanations) keys.insert(cause.key);
        }
      }
    }
  }
  return keys;
}

}  // namespace

std::span<const Cause> table_of_causes() {
  using enum Cause::Kind;
  using enum Tie::To;
  using Rules = std::vector<std::string_view>;
  static const Rules kStale{"stale-address", "stale-host-address"};
  static const Rules kBadLaunch{"stale-address", "stale-host-address", "host-pointer-in-kernel",
                                "graph-allocation-order", "invalid-handle"};
  static const Rules kRefusals{"illegal-call-in-capture", "capture-boundary-dependency", "legacy-stream-dependency",
                               "graph-call-failed"};
  static const Rules kWrongValues{"nan-in-replay",      "frozen-control-flow", "frozen-argument",
                                  "overwritten-output", "unrefreshed-input",   "replay-diverges"};
  static const std::vector<Cause> kTable{
      {kBadLaunch, kExplains, kWrongValues, kExecutable},
      {{"uninitialised-read", "unreplayed-host-effect", "host-race", "buffer-overrun"},
       kExplains,
       kWrongValues,
       kExecutable},
      {kBadLaunch, kExplains, {"replay-fault", "replay-hang", "graph-call-failed"}, kExecutable},
      {{"update-rejected"}, kExplains, {"replay-fault"}, kExecutable},
      {{"graph-allocation-order"}, kExplains, {"replay-fault"}, kEagerWork},
      {{"update-rejected"}, kExplains, kStale, kBuffer},
      {kStale, kExplains, {"graph-call-failed", "invalid-handle"}, kFailure},
      {kStale, kExplains, {"replay-race", "missing-edge"}, kBuffer},
      {{"buffer-overrun"}, kExplains, {"replay-race", "missing-edge"}, kOverrun},
      {{"graph-allocation-order"}, kExplains, {"replay-race"}, kBuffer},
      {{"escaped-work", "empty-graph"}, kExplains, {"replay-race"}, kCallSite},
      {{"escaped-work"}, kExplains, {"escaped-work"}, kSeries},
      {{"update-not-applied"}, kExplains, {"update-not-applied"}, kSeries},
      {{"pool-overwrite"}, kExplains, {"pool-overwrite"}, kSeries},
      {kRefusals, kExplains, {"abandoned-capture"}, kFailure},
      {{"escaped-work", "empty-graph"}, kSameFault, {"replay-race"}, kWork},
      {{"empty-graph"}, kSameFault, {"escaped-work"}, kGraph},
      {{"graph-allocation-order"}, kSameFault, {"replay-race"}, kBirth},
      {{"unfreed-graph-allocation"}, kSameFault, {"graph-call-failed"}, kLaunches},
      {{"invalid-handle"}, kSameFault, {"graph-call-failed"}, kFailure},
  };
  return kTable;
}

std::vector<Finding> link_causes(std::deque<TiedFinding> findings) {
  CausesByTie causes;
  for (std::size_t index = 0; index < findings.size(); ++index) {
    for (const Ties& ties : findings[index].sightings) {
      for (const Tie& tie : ties) causes[{tie, findings[index].finding.rule->id}].insert(index);
    }
  }
  for (std::size_t index = 0; index < findings.size(); ++index) {
    for (const Ties& ties : findings[index].sightings) {
      if (auto keys = explanations_of(index, ties, causes, findings))
        findings[index].finding.explanations.insert(std::move(*keys));
    }
  }
  std::vector<Finding> kept;
  for (TiedFinding& tied : findings) {
    if (!tied.finding.explanations.empty()) kept.push_back(std::move(tied.finding));
  }
  return kept;
}

void hide_explained(std::vector<Finding>& open, Level fail_on) {
  std::unordered_map<FindingKey, Finding*> by_key;
  for (Finding& finding : open) by_key[finding.key] = &finding;

  std::set<FindingKey> hidden;
  for (const Finding& effect : open) {
    const Level needed = std::min(effect.level, std::max(fail_on, Level::kWarning));
    std::vector<Finding*> causes;
    const auto is_explained = [&](const std::set<FindingKey>& keys) {
      const std::size_t known = causes.size();
      for (const FindingKey key : keys) {
        const auto cause = by_key.find(key);
        if (cause != by_key.end() && cause->second->level >= needed) causes.push_back(cause->second);
      }
      return causes.size() != known;
    };
    if (effect.explanations.empty() || !std::ranges::all_of(effect.explanations, is_explained)) continue;
    hidden.insert(effect.key);
    for (Finding* cause : causes) cause->is_crash |= effect.is_crash;
  }
  std::erase_if(open, [&hidden](const Finding& finding) { return hidden.contains(finding.key); });
}

}  // namespace graphlint::analyzers
