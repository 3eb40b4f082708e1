// What an analysis comes to as a whole: how much was checked, and how much of the run it covers.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/process_name.h"

namespace graphlint::analyzers {

struct Analysis;

// A reason why a recording is incomplete.
struct Gap {
  std::optional<model::ProcessName> process;
  std::string why;

  [[nodiscard]] std::string text() const { return process ? process->text() + ": " + why : why; }
};

struct Totals {
  std::uint64_t graphs = 0, working_graphs = 0, graphs_never_launched = 0, nodes = 0, launches = 0;
  std::string step;  // the name that --step was given
  std::uint64_t step_calls = 0;
  std::set<std::string> blind_spots;
  std::vector<Gap> gaps;        // empty if the recording is whole
  std::string program_failure;  // "exited with status 2"; empty if it did not fail
  std::string interruption;     // "signal 2 (Interrupt)"; empty unless the run was stopped through graphlint
  std::string why_empty;        // why there was nothing to check; empty if there was

  [[nodiscard]] std::vector<std::string> why_incomplete() const;
  [[nodiscard]] bool has_only_useless_graphs() const { return graphs != 0 && working_graphs == 0 && launches == 0; }
};

Totals totals_of(const Analysis& analysis);

}  // namespace graphlint::analyzers
