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

// Only the fingerprint and the level decide what it accepts. The rest is for whoever reviews the baseline.
struct BaselineEntry {
  std::string rule, file, function;
  std::vector<std::string> kernels;
  std::string code;  // tells findings with one fingerprint apart
  std::string fingerprint;
  analyzers::Level level{};
};

struct Report {
  analyzers::Analysis analysis;  // its findings are the open ones
  analyzers::Totals totals;
  const Sources& sources;
  std::optional<analyzers::Level> fail_on = analyzers::Level::kWarning;  // empty for never
  bool allow_empty = false;

  std::vector<AcceptedFinding> accepted{};
  std::vector<BaselineEntry> no_longer_firing{};
  std::vector<std::string> unmet_expectations{};  // each counts as an error

  [[nodiscard]] bool fails_at(analyzers::Level level) const { return fail_on && level >= *fail_on; }
  [[nodiscard]] bool is_incomplete() const { return !totals.program_failure.empty() || !totals.why_incomplete.empty(); }
};

enum class Verdict : std::uint8_t { kPassed, kFindings, kIncomplete, kNothingToCheck };

Verdict verdict_of(const Report& report);

std::optional<analyzers::Level> level_named(std::string_view name);

}  // namespace graphlint::report
