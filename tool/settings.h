// What every command that reads an input needs: where the sources are, and the project's configuration.
#pragma once

#include <string>
#include <vector>

#include "analyzers/analysis.h"
#include "report/sources.h"
#include "tool/command_line.h"
#include "tool/config.h"
#include "trace/files.h"

namespace graphlint::tool {

class Settings {
 public:
  // --config, --source-root and --path-map.
  void add_options(Command& command);

  // --against, for the commands that check.
  void add_reference_option(Command& command);

  // Once the command line is parsed. Finds and reads graphlint.toml, and the reference.
  void load();

  [[nodiscard]] const trace::Path& source_root() const { return sources_.root(); }
  [[nodiscard]] const report::Sources& sources() const { return sources_; }
  [[nodiscard]] const report::Policy& policy() const { return config_.policy; }
  [[nodiscard]] analyzers::AnalysisOptions analysis_options() const {
    return {.user_code = config_.user_code, .extra_rule = comparison_};
  }
  [[nodiscard]] const std::string& reference() const { return reference_option_; }

 private:
  std::string config_option_, source_root_option_, reference_option_;
  analyzers::ExtraRule comparison_;
  std::vector<std::string> path_map_options_;
  Config config_;
  report::Sources sources_{"/"};
};

}  // namespace graphlint::tool
