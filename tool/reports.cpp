#include "tool/reports.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "report/sarif.h"
#include "report/text.h"
#include "trace/error.h"
#include "trace/reader.h"

namespace graphlint::tool {
namespace {

namespace fs = std::filesystem;
using analyzers::Level;
using report::Report;
using trace::Path;

template <std::string (*kRender)(const Report&)>
std::string for_any_path(const Report& report, const Path& /*path*/) {
  return kRender(report);
}

bool wants_colour(std::FILE* stream) {
  const char* const no_colour = std::getenv("NO_COLOR");
  const char* const terminal = std::getenv("TERM");
  return isatty(fileno(stream)) != 0 && (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::optional<Level> level_named(std::string_view name) {
  for (const Level level : {Level::kNote, Level::kWarning, Level::kError}) {
    if (name_of(level) == name) return level;
  }
  return std::nullopt;
}

// `check --sarif a.trace b.trace` is an easy slip, and a recording can be costly to make again.
void require_output(const char* option, const Path& path) {
  if (path != "-" && fs::is_regular_file(path) && trace::is_recording(path))
    throw Error(fmt::format("{} would overwrite the trace {}; give it a file of its own", option, path.string()));
  trace::require_writable(path);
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
      {"--sarif", "Write SARIF 2.1.0, for code scanning", for_any_path<report::to_sarif>},
  };
}

void Reports::prepare(const Settings& /*settings*/) {
  std::map<Path, const char*> options_by_file;
  const auto claim = [&options_by_file](const char* option, const Path& path) {
    const auto [owner, is_new] = options_by_file.emplace(fs::absolute(path).lexically_normal(), option);
    if (!is_new && path != "/dev/null")
      throw Error(fmt::format("{} and {} cannot both use {}", owner->second, option,
                              path == "-" ? "standard output" : path.string()));
  };
  for (const Output& output : outputs_) {
    if (output.path.empty()) continue;
    claim(output.option, output.path);
    require_output(output.option, output.path);
    if (output.require_replaceable != nullptr) output.require_replaceable(output.path);
  }
}

bool Reports::wants_graphs() const {
  return std::ranges::any_of(outputs_,
                             [](const Output& output) { return output.draws_graphs && !output.path.empty(); });
}

ExitCode Reports::publish(analyzers::Analysis analysis, const Settings& settings, std::FILE* text) {
  analyzers::Totals totals = totals_of(analysis);
  Report report{std::move(analysis), std::move(totals), settings.sources(), level_named(fail_on_), allow_empty_};

  if (std::ranges::count(outputs_, "-", &Output::path) != 0) text = stderr;
  std::fputs(to_text(report, {.colour = wants_colour(text), .verbose = verbose_}).c_str(), text);
  for (const Output& output : outputs_) {
    if (!output.path.empty()) trace::write_file(output.path, output.render(report, output.path));
  }
  return exit_code_of(verdict_of(report));
}

}  // namespace graphlint::tool
