// Everything that is known about some inputs once they have been checked.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "analyzers/finding.h"
#include "analyzers/graph_memory.h"
#include "model/process_facts.h"
#include "model/user_code.h"

namespace graphlint::analyzers {

struct GraphRecord {
  // A snapshot: as it was last instantiated or updated, else as it was when it was destroyed or its capture failed.
  std::shared_ptr<const model::Graph> graph;
  bool instantiated = false;
  bool capture_failed = false;
  model::Call breaking_call{};  // of a failed capture; its serial is 0 if no call broke it
  GraphMemory memory{};         // unknown for a dump
};

struct Analysis {
  std::vector<Finding> findings;
  std::vector<model::ProcessFacts> processes;  // a dump counts as one
  std::vector<events::RunEnded> runs;          // one for each recording
  std::set<std::string> blind_spots;           // beyond those of the processes
  bool cut_off = false;                        // a trace file lacks its end
  std::vector<GraphRecord> graphs;             // by number, if they were asked for

  // The names, stacks and kernels that everything above points into.
  std::vector<std::shared_ptr<const void>> symbols;
};

struct AnalysisOptions {
  model::UserCode user_code{};
  bool keep_graphs = false;  // costs memory for every graph that the program ever made
};

// Joins the analyses of processes or of inputs, so that a fault that 64 ranks share is reported once. Graph numbers
// stay those of each part.
class MergedAnalysis {
 public:
  void add(Analysis more);
  Analysis take() { return std::exchange(*this, {}).all_; }

 private:
  struct Known {
    std::size_t index;
    std::set<std::string> processes;
  };
  void add(Finding finding);

  Analysis all_;
  std::map<std::pair<const RuleInfo*, std::string>, Known> by_place_;
};

struct Totals {
  std::uint64_t graphs = 0, graphs_never_launched = 0, nodes = 0, launches = 0;
  std::set<std::string> blind_spots;
  std::vector<std::string> why_incomplete;  // empty if the recording is whole
  std::string program_failure;              // "exited with status 2"; empty if it did not fail
  std::string why_empty;                    // why there was nothing to check; empty if there was
};
Totals totals_of(const Analysis& analysis);

}  // namespace graphlint::analyzers
