// The REPORTS options that `run` and `check` share, and what they lead to.
#pragma once

#include <cstdio>

#include "analyzers/analysis.h"
#include "tool/commands.h"
#include "tool/settings.h"

namespace graphlint::tool {

class Reports {
 public:
  void add_options(CLI::App& command);

  // Before any long work: throws for an unwritable output or an unreadable baseline.
  void prepare(const Settings& settings);

  // True if an output draws graphs that have no finding.
  [[nodiscard]] bool wants_graphs() const;

  // Writes the text report to `text` and every output that was asked for.
  ExitCode publish(analyzers::Analysis analysis, const Settings& settings, std::FILE* text);
};

}  // namespace graphlint::tool
