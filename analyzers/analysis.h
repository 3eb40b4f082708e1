// Everything that is known about some inputs once they have been checked.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "analyzers/finding.h"
#include "analyzers/graph_memory.h"
#include "analyzers/rule.h"
#include "analyzers/totals.h"
#include "analyzers/upkeep.h"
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
  Upkeep upkeep{};
};

struct Analysis {
  std::vector<Finding> findings;               // one for each identity; causes.h and display.h say what is shown
  std::vector<model::ProcessFacts> processes;  // a dump counts as one
  std::vector<events::RunEnded> runs;          // one for each recording
  std::set<std::string> blind_spots;           // beyond those of the processes
  bool cut_off = false;                        // a trace file lacks its end
  std::set<std::string> source_files;          // of the user's, that any stack names

  std::vector<GraphRecord> graphs;  // by number, if they were asked for
  std::size_t equal_graphs = 0;     // left out for being like one of an earlier process

  // The names, stacks and kernels that everything above points into.
  std::vector<std::shared_ptr<const void>> symbols;
};

// Keeping graphs costs memory for every one that the program ever made.
enum class KeepGraphs : std::uint8_t { kNo, kDistinct, kYes };

// Made for each process, beside the rules of the list.
using ExtraRule = std::function<std::unique_ptr<Rule>(Rule::Context context)>;

struct AnalysisOptions {
  model::UserCode user_code{};
  KeepGraphs keep_graphs = KeepGraphs::kNo;
  ExtraRule extra_rule{};
  bool has_only_extra_rule = false;
};

// Joins the analyses of processes or of inputs, so that a fault that 64 ranks share is one finding. Graph numbers
// stay those of each part.
class MergedAnalysis {
 public:
  explicit MergedAnalysis(KeepGraphs keep = KeepGraphs::kYes) : keep_(keep) {}

  void add(Analysis more);
  Analysis take() { return std::exchange(*this, MergedAnalysis(keep_)).all_; }

 private:
  struct Known {
    std::size_t index;
    std::set<model::ProcessName> processes;
  };

  // Returns the graph that it is drawn in, if it is now the one that stands for its identity.
  const model::GraphInfo* add(Finding finding);
  void drop_equal_graphs(std::vector<GraphRecord>& graphs, const std::set<const model::GraphInfo*>& needed);

  KeepGraphs keep_;
  Analysis all_;
  std::unordered_map<FindingKey, Known> by_key_;
  std::unordered_set<std::size_t> graph_hashes_;
};

}  // namespace graphlint::analyzers
