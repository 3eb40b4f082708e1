// The options that several subcommands share. They are together because CLI11 is slow to compile.
#include <CLI/CLI.hpp>

#include "tool/reports.h"
#include "tool/settings.h"

namespace graphlint::tool {
namespace {

constexpr const char* kReportGroup = "Reports (a FILE of - is standard output)";
constexpr const char* kGateGroup = "Gate";

// An unset shell variable must not pass for an option that was left out.
std::string refuse_empty(const std::string& value) { return value.empty() ? "the value is empty" : ""; }

}  // namespace

void Settings::add_options(CLI::App& command) {
  const auto add = [&command](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type)->check(refuse_empty)->group("Project");
  };
  add("--config", config_option_, "FILE", "Read this instead of the nearest graphlint.toml");
  add("--source-root", source_root_option_, "DIR",
      "Where the sources are (default: graphlint.toml's folder, or git's)");
  add("--path-map", path_map_options_, "FROM=TO", "Look under TO for sources that the trace has under FROM")
      ->allow_extra_args(false);
}

void Reports::add_options(CLI::App& command) {
  const auto add_file = [&command](const char* name, std::string& path, const char* help) {
    return command.add_option(name, path, help)->type_name("FILE")->check(refuse_empty)->group(kReportGroup);
  };
  for (Output& output : outputs_) add_file(output.option, output.path, output.help);
  command.add_flag("--github-annotations", github_annotations_, "Also print GitHub Actions annotations")
      ->group(kReportGroup);
  command.add_flag("-v,--verbose", verbose_, "Show whole stacks, and the findings that were accepted")
      ->group(kReportGroup);

  command.add_option("--fail-on", fail_on_, "The lowest level that fails (default: warning)")
      ->type_name("LEVEL")
      ->check(CLI::IsMember({"error", "warning", "note", "never"}))
      ->group(kGateGroup);
  command.add_flag("--allow-empty", allow_empty_, "Pass even if there were no graphs to check")->group(kGateGroup);
  CLI::Option* baseline =
      add_file("--baseline", baseline_path_, "Accept the findings in this baseline")->group(kGateGroup);
  add_file("--write-baseline", new_baseline_path_, "Write every finding to a baseline, and accept them")
      ->group(kGateGroup)
      ->excludes(baseline);
}

std::vector<std::string> Reports::options_given(const CLI::App& command) {
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) {
    if (option->count() != 0 && (option->get_group() == kReportGroup || option->get_group() == kGateGroup))
      names.push_back(option->get_name());
  }
  return names;
}

}  // namespace graphlint::tool
