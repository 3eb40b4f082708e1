#include "report/baseline.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "analyzers/identity.h"
#include "report/baseline_matching.h"
#include "report/escape.h"
#include "report/fingerprint.h"
#include "report/place.h"
#include "report/wording.h"

namespace graphlint::report {
namespace {

using analyzers::Finding;
using analyzers::Level;

std::string code_at(const model::Frame* frame, const Sources& sources) {
  constexpr std::size_t kLongestCode = 200;
  const Place place = frame != nullptr ? place_of(*frame, sources) : Place();
  return place.code ? valid_utf8(place.code->substr(place.column - 1, kLongestCode)) : "";
}

BaselineEntry entry_of(const Finding& finding, const Sources& sources) {
  const Fingerprint fingerprint = fingerprint_of(finding, sources);
  const Identity identity = identity_of(finding, sources);
  std::vector<std::string> buffer_code;
  for (const model::Frame* frame : origin_of_buffer(finding)) {
    if (std::string code = code_at(frame, sources); !code.empty()) buffer_code.push_back(std::move(code));
  }
  return {.rule = fingerprint.rule,
          .file = fingerprint.file,
          .function = fingerprint.function,
          .kernels = fingerprint.kernels,
          .code = finding.line_can_move ? "" : code_at(finding.call.location(), sources),
          .fingerprint = fingerprint.digest(),
          .level = finding.level,
          .identity = identity.digest(),
          .about = identity.parts,
          .buffer_code = join(buffer_code, " <- ")};
}

// Findings that differ only in the callers of their line are one fault.
std::vector<Candidate> faults_among(const std::vector<Finding>& findings, const std::set<std::size_t>& left_out,
                                    const Sources& sources) {
  std::vector<Candidate> faults;
  std::map<std::string, std::size_t> positions;
  for (std::size_t index = 0; index < findings.size(); ++index) {
    if (left_out.contains(index)) continue;
    const Finding& finding = findings[index];
    BaselineEntry entry = entry_of(finding, sources);
    std::string key = entry.identity + (finding.line_can_move ? "" : line_key(finding));
    for (const model::Frame* frame : origin_of_buffer(finding))
      key += '\n' + analyzers::place_key(finding.buffer, frame);
    key += '\n' + analyzers::place_key(finding.graph_site) + '\n' + analyzers::place_key(finding.counterpart);

    const auto [position, is_new] = positions.try_emplace(key, faults.size());
    Candidate& fault = is_new ? faults.emplace_back(Candidate{{entry}}) : faults[position->second];
    if (entry.level > fault.entries.front().level) fault.entries = {std::move(entry)};
    fault.findings.push_back(index);
  }
  return faults;
}

// Version 1 merged a rule's findings at one line, and knew them by the first of the highest level.
std::vector<Candidate> lines_among(const std::vector<Finding>& findings, const std::set<std::size_t>& left_out,
                                   const Sources& sources) {
  std::vector<Candidate> lines;
  std::map<std::string, std::size_t> positions;
  for (std::size_t index = 0; index < findings.size(); ++index) {
    if (left_out.contains(index)) continue;
    const Finding& finding = findings[index];
    const model::Call call = finding.formerly.part_of.value_or(finding.formerly.call.value_or(finding.call));
    const model::Frame* frame = call.fingerprinted_location();
    const BaselineEntry entry{.code = code_at(frame, sources),
                              .fingerprint = fingerprint_of(finding, sources).digest(),
                              .level = finding.formerly.level.value_or(finding.level)};
    const std::string key = std::string(finding.rule->id) + '\n' + analyzers::place_key(call, frame) +
                            (call.stack != nullptr ? "" : finding.input);

    const auto [position, is_new] = positions.try_emplace(key, lines.size());
    Candidate& line = is_new ? lines.emplace_back() : lines[position->second];
    if (!is_new && entry.level > line.entries.front().level) line.entries.clear();
    if (line.entries.empty() || entry.level == line.entries.front().level) line.entries.push_back(entry);
    line.findings.push_back(index);
  }
  return lines;
}

struct Decision {
  std::set<std::size_t> accepted;  // as indices into the report's findings
  Baseline unused;
  bool version_1_took_any = false, version_1_took_several = false;
};

Decision decide(const Baseline& baseline, const Report& report) {
  const std::vector<Finding>& findings = report.analysis.findings;
  Baseline current, old;
  for (const BaselineEntry& entry : baseline) (entry.identity.empty() ? old : current).push_back(entry);

  Decision decision;
  for (const Baseline* entries : {&current, &old}) {
    if (entries->empty()) continue;
    const auto candidates = (entries == &old ? lines_among : faults_among)(findings, decision.accepted, report.sources);
    Matching matching = match(*entries, candidates);
    for (const Candidate* candidate : matching.accepted) {
      decision.accepted.insert(candidate->findings.begin(), candidate->findings.end());
      decision.version_1_took_any |= entries == &old;
      decision.version_1_took_several |= entries == &old && candidate->findings.size() > 1;
    }
    std::ranges::move(matching.unused, std::back_inserter(decision.unused));
  }
  std::ranges::stable_sort(decision.unused, {}, &BaselineEntry::fingerprint);
  return decision;
}

}  // namespace

Baseline baseline_of(const Report& report, const Baseline& kept) {
  Baseline baseline = kept;
  for (const Candidate& fault : faults_among(report.analysis.findings, decide(kept, report).accepted, report.sources))
    baseline.push_back(fault.entries.front());
  std::ranges::sort(baseline, {}, [](const BaselineEntry& entry) {
    return std::tie(entry.file, entry.function, entry.rule, entry.kernels, entry.code, entry.about, entry.buffer_code,
                    entry.level);
  });
  return baseline;
}

void apply_baseline(const Baseline& baseline, Report& report) {
  Decision decision = decide(baseline, report);
  std::vector<Finding> findings = std::exchange(report.analysis.findings, {});
  for (std::size_t index = 0; index < findings.size(); ++index) {
    if (decision.accepted.contains(index)) {
      report.accepted.push_back({std::move(findings[index]), AcceptedFinding::By::kBaseline, "it is in the baseline"});
    } else {
      report.analysis.findings.push_back(std::move(findings[index]));
    }
  }
  if (report.covers_whole_run()) report.no_longer_firing = std::move(decision.unused);
  if (decision.version_1_took_several) {
    report.hints.emplace_back(
        "an entry of the baseline is of version 1, and accepted several findings at one line; write the baseline "
        "again, so that a new fault there fails");
  }
  const auto fails = [&report](const Finding& finding) { return report.fails_at(finding.level); };
  if (decision.version_1_took_any && std::ranges::any_of(report.analysis.findings, fails)) {
    report.hints.emplace_back(
        "a baseline of version 1 lacks the findings that its own used to hide, such as a GPU fault, so a finding "
        "here may be older than the baseline");
  }
}

}  // namespace graphlint::report
