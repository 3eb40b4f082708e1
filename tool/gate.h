// The options that say which findings fail.
#pragma once

#include <optional>
#include <string>

#include "report/baseline.h"
#include "report/baseline_file.h"
#include "tool/command_line.h"

namespace graphlint::tool {

class Gate {
 public:
  // --fail-on and --baseline.
  void add_options(Command& command);

  // Once the command line is parsed. Throws for an unreadable baseline.
  void load() {
    if (!baseline_path_.empty()) baseline_ = report::read_baseline(baseline_path_);
  }

  [[nodiscard]] std::optional<analyzers::Level> fail_on() const { return report::level_named(fail_on_); }
  [[nodiscard]] const std::string& baseline_path() const { return baseline_path_; }
  [[nodiscard]] const report::Baseline& baseline() const { return baseline_; }

 private:
  std::string fail_on_ = "warning", baseline_path_;
  report::Baseline baseline_;
};

}  // namespace graphlint::tool
