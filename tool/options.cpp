// The options that several subcommands share.
#include "tool/option_values.h"
#include "tool/reports.h"
#include "tool/settings.h"

namespace graphlint::tool {
namespace {

constexpr std::string_view kReportGroup = "Reports (a FILE of - is standard output)";
constexpr std::string_view kGateGroup = "Gate";

Option& add_to_group(Command& command, std::string_view group, Option option) {
  option.group = group;
  return command.options.emplace_back(std::move(option));
}

}  // namespace

void Settings::add_options(Command& command) {
  const auto add = [&command](Option option) -> Option& { return add_to_group(command, "Project", std::move(option)); };
  add({"--config", "FILE", "Read this instead of the nearest graphlint.toml", set_text(config_option_)});
  add({"--source-root", "DIR", "Where the sources are (default: graphlint.toml's folder, or git's)",
       set_text(source_root_option_)});
  add({"--path-map", "FROM=TO", "Look under TO for sources that the trace has under FROM", add_text(path_map_options_)})
      .repeats = true;
}

void Gate::add_options(Command& command) {
  add_to_group(command, kGateGroup,
               {"--fail-on", "LEVEL", "The lowest level that fails: error, warning (the default), note or never",
                set_choice(fail_on_, "level", {"error", "warning", "note", "never"})});
  add_to_group(command, kGateGroup,
               {"--baseline", "FILE", "Accept the findings in this baseline", set_text(baseline_path_)});
}

void Reports::add_options(Command& command) {
  std::string_view group = kReportGroup;
  const auto add = [&](Option option) -> Option& { return add_to_group(command, group, std::move(option)); };
  for (Output& output : outputs_) add({output.option, "FILE", output.help, set_text(output.path)});
  add({"--github-annotations", "", "Also print GitHub Actions annotations", set_flag(github_annotations_)});
  add({"--verbose", "", "Show whole stacks, and the findings that were accepted", set_flag(verbose_), 'v'});
  add({"--quiet", "", "Print only the summary, and what could not be checked", set_flag(quiet_), 'q'}).excludes =
      "--verbose";

  group = kGateGroup;
  gate_.add_options(command);
  add({"--allow-empty", "", "Pass even if there were no graphs to check", set_flag(allow_empty_)});
  add({"--partial", "", "The run covers only some of the program, so miss nothing that it lacks",
       set_flag(is_partial_)});
  add({"--write-baseline", "FILE", "Write every finding to a baseline, and accept them", set_text(new_baseline_path_)})
      .excludes = "--baseline";
}

std::vector<std::string> Reports::options_among(const std::vector<const Option*>& given) {
  std::vector<std::string> names;
  for (const Option* option : given) {
    if (option->group == kReportGroup || option->group == kGateGroup) names.emplace_back(option->name);
  }
  return names;
}

}  // namespace graphlint::tool
