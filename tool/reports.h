// The REPORTS options that `run` and `check` share, and what they lead to.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "analyzers/analysis.h"
#include "report/report.h"
#include "tool/commands.h"
#include "tool/gate.h"
#include "tool/output_files.h"
#include "tool/settings.h"

namespace graphlint::tool {

class Reports {
 public:
  void add_options(Command& command);

  // The names of those that are on the command line.
  static std::vector<std::string> options_among(const std::vector<const Option*>& given);

  // Before any long work: throws for an unwritable output or an unreadable baseline. `files` are already taken.
  void prepare(OutputFiles files = {});

  // Some, if an output draws graphs that have no finding.
  [[nodiscard]] analyzers::KeepGraphs graphs_to_keep() const;

  // Writes every output that was asked for, and the text report to `text`, or to standard error if an output has
  // taken standard output. `outdated` is as in InputList, and keeps the inputs from passing.
  ExitCode publish(analyzers::Analysis analysis, const Settings& settings, std::FILE* text,
                   const std::vector<std::string>& outdated = {});

 private:
  struct Output {
    const char* option;
    const char* help;
    std::string (*render)(const report::Report& report, const trace::Path& path);
    OutputKind kind;
    std::string path{};  // empty unless it was asked for
  };
  static std::vector<Output> all_outputs();

  void accept_baseline(report::Report& report) const;
  void write_outputs(const report::Report& report) const;

  std::vector<Output> outputs_ = all_outputs();
  Gate gate_;
  std::string new_baseline_path_;
  bool allow_empty_ = false, is_partial_ = false;
  bool verbose_ = false, quiet_ = false, github_annotations_ = false;
};

}  // namespace graphlint::tool
