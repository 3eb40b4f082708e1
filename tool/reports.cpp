#include "tool/reports.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "dot/draw.h"
#include "dot/picture_file.h"
#include "report/annotations.h"
#include "report/baseline_file.h"
#include "report/html.h"
#include "report/json.h"
#include "report/junit.h"
#include "report/policy.h"
#include "report/sarif.h"
#include "report/text.h"
#include "tool/say.h"
#include "trace/error.h"

namespace graphlint::tool {
namespace {

namespace fs = std::filesystem;
using report::Report;
using trace::Path;

template <std::string (*kRender)(const Report&)>
std::string for_any_path(const Report& report, const Path& /*path*/) {
  return kRender(report);
}

std::string to_picture(const Report& report, const Path& path) {
  return dot::picture_for(dot::draw(report.analysis).diagram, path);
}

bool wants_colour(std::FILE* stream) {
  const char* const no_colour = std::getenv("NO_COLOR");
  const char* const terminal = std::getenv("TERM");
  return isatty(fileno(stream)) != 0 && (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

// An incomplete or interrupted run may not have reached the findings that the file knows, so it only adds to them.
void write_baseline(const Path& path, Report& report) {
  report::Baseline kept;
  try {
    if (!report.covers_whole_run() && path != "-" && fs::is_regular_file(path) && !fs::is_empty(path))
      kept = report::read_baseline(path);
  } catch (const Error& error) {
    say(fmt::format("no baseline was written, because an incomplete run must keep the old entries: {}", error.what()));
    return;
  }
  const report::Baseline baseline = baseline_of(report, kept);
  trace::write_file(path, report::baseline_to_json(baseline));
  if (!kept.empty())
    say(fmt::format("the run {}, so {} keeps its old entries",
                    report.totals.has_only_useless_graphs() ? "has no working graph" : "is incomplete", path.string()));
  apply_baseline(baseline, report);
}

ExitCode exit_code_of(report::Verdict verdict) {
  switch (verdict) {
    case report::Verdict::kFindings:
      return ExitCode::kFindings;
    case report::Verdict::kIncomplete:
      return ExitCode::kIncomplete;
    case report::Verdict::kNothingToCheck:
      return ExitCode::kNothingToCheck;
    case report::Verdict::kPassed:
      break;
  }
  return ExitCode::kSuccess;
}

}  // namespace

std::vector<Reports::Output> Reports::all_outputs() {
  return {
      {"--sarif", "Write SARIF 2.1.0, for code scanning", for_any_path<report::to_sarif>, OutputKind::kSarif},
      {"--json", "Write JSON, for scripts", for_any_path<report::to_json>, OutputKind::kReport},
      {"--junit", "Write JUnit XML, for test dashboards", for_any_path<report::to_junit>, OutputKind::kJunit},
      {"--html", "Write a page with findings and pictures, which works offline", for_any_path<report::to_html>,
       OutputKind::kPage},
      {"--dot", "Draw the graphs with findings, as .dot, .svg or .png", to_picture, OutputKind::kPicture},
  };
}

void Reports::prepare(OutputFiles files) {
  if (!gate_.baseline_path().empty()) files.claim("--baseline", gate_.baseline_path());
  gate_.load();
  if (!new_baseline_path_.empty()) files.claim_report("--write-baseline", new_baseline_path_, OutputKind::kBaseline);
  for (const Output& output : outputs_) {
    if (!output.path.empty()) files.claim_report(output.option, output.path, output.kind);
  }
}

analyzers::KeepGraphs Reports::graphs_to_keep() const {
  const bool draws = std::ranges::any_of(outputs_, [](const Output& output) {
    return (output.kind == OutputKind::kPage || output.kind == OutputKind::kPicture) && !output.path.empty();
  });
  return draws ? analyzers::KeepGraphs::kDistinct : analyzers::KeepGraphs::kNo;
}

void Reports::accept_baseline(Report& report) const {
  if (new_baseline_path_.empty()) {
    apply_baseline(gate_.baseline(), report);
  } else if (!report.totals.why_empty.empty() && !allow_empty_) {
    // A run that went wrong must not wipe out the baseline that is there.
    say("no baseline was written, because there was nothing to check");
  } else {
    write_baseline(new_baseline_path_, report);
  }
}

// One that fails must not cost the others.
void Reports::write_outputs(const Report& report) const {
  std::string failures;
  for (const Output& output : outputs_) {
    try {
      if (!output.path.empty()) trace::write_file(output.path, output.render(report, output.path));
    } catch (const Error& error) {
      failures += fmt::format("{}{}", failures.empty() ? "" : "; ", error.what());
    }
  }
  if (!failures.empty()) throw Error(failures);
}

ExitCode Reports::publish(analyzers::Analysis analysis, const Settings& settings, std::FILE* text,
                          const std::vector<std::string>& outdated) {
  analyzers::Totals totals = totals_of(analysis);
  for (const std::string& sentence : outdated) totals.gaps.push_back({{}, sentence});
  Report report{std::move(analysis), std::move(totals), settings.sources(), gate_.fail_on(), allow_empty_, is_partial_};
  apply_policy(settings.policy(), report);
  accept_baseline(report);
  prepare_for_display(report);

  if (std::ranges::count(outputs_, "-", &Output::path) != 0 || new_baseline_path_ == "-") text = stderr;
  std::fputs(to_text(report, {.colour = wants_colour(text), .verbose = verbose_, .quiet = quiet_}).c_str(), text);
  if (github_annotations_) std::fputs(to_github_annotations(report).c_str(), text);
  write_outputs(report);
  return exit_code_of(verdict_of(report));
}

}  // namespace graphlint::tool
