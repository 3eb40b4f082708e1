// What every output is made from: an analysis, once the project's policy and baseline have had their say.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/analysis.h"
#include "report/sources.h"

namespace graphlint::report {

// A finding that the project has chosen to live with.
struct AcceptedFinding {
  enum class By : std::uint8_t { kSuppression, kBaseline };
  analyzers::Finding finding;
  By by{};
  std::string reason{};
};

// Its identity, or else its fingerprint, and its level decide what it accepts. The code tells faults with one identity
// apart, and the rest is for whoever reviews the baseline.
struct BaselineEntry {
  std::string rule, file, function;
  std::vector<std::string> kernels;
  std::string code;
  std::string fingerprint;
  analyzers::Level level{};

  // Empty in version 1.
  std::string identity{};
  std::vector<std::string> about{};
  std::string buffer_code{};
};

struct Report {
  analyzers::Analysis analysis;  // its findings are the open ones
  analyzers::Totals totals;
  const Sources& sources;
  std::optional<analyzers::Level> fail_on = analyzers::Level::kWarning;  // empty for never
  bool allow_empty = false;
  bool is_partial = false;  // the user ran only some of the program

  std::vector<AcceptedFinding> accepted{};
  std::vector<BaselineEntry> no_longer_firing{};
  std::vector<std::string> unmet_expectations{};  // each counts as an error
  std::vector<std::string> hints{};               // about the policy, the baseline and the run

  [[nodiscard]] bool fails_at(analyzers::Level level) const { return fail_on && level >= *fail_on; }
  [[nodiscard]] bool is_incomplete() const { return !totals.program_failure.empty() || !totals.gaps.empty(); }

  // Whether the run got as far as it would, so that what it lacks is really gone.
  [[nodiscard]] bool covers_whole_run() const {
    return !is_partial && !is_incomplete() && totals.interruption.empty() && totals.why_empty.empty() &&
           !totals.has_only_useless_graphs();
  }
};

// After the policy and the baseline: hides what the open findings explain, and merges the rest by line.
void prepare_for_display(Report& report);

enum class Verdict : std::uint8_t { kPassed, kFindings, kIncomplete, kNothingToCheck };

Verdict verdict_of(const Report& report);

std::optional<analyzers::Level> level_named(std::string_view name);

}  // namespace graphlint::report
