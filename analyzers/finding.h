// What a rule reports. Its text is plain and unescaped: each output makes it safe in its own way.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/executable.h"

namespace graphlint::analyzers {

enum class Level : std::uint8_t { kNote, kWarning, kError };

std::string_view name_of(Level level);

// One record for each rule feeds `explain`, the man page and SARIF.
struct RuleInfo {
  std::string_view id;
  Level level{};  // the highest that it reports
  std::string_view summary;
  std::string_view what_happens, why;
  std::string_view bug, fix;  // code
  std::string_view stays_quiet;
};

struct Detail {
  std::string text;
  model::Call call{};  // the place that the text names, if any
};

// What to mark in a drawing of the graph.
struct Picture {
  std::shared_ptr<const model::Graph> graph;  // a snapshot; null if the finding is about no one graph
  std::vector<model::NodeId> nodes{};
  std::vector<std::uint64_t> stale_buffers{};  // allocation numbers
  std::vector<std::pair<model::NodeId, model::NodeId>> missing_edges{};
  std::vector<model::Worker> outside_work{};              // escaped work, or eager work that races with the graph
  std::vector<std::pair<model::NodeId, float>> errors{};  // against a reference, relative to each result
  model::Call breaking_call{};                            // that ended a failed capture; its serial is 0 otherwise
};

// A step in the life of a stale buffer.
struct LifeEvent {
  enum class Stage : std::uint8_t { kAllocated, kCaptured, kFreed, kReused, kLaunched };
  Stage stage{};
  model::Call call;
};

// The buffer that a finding is about, which it does not keep alive.
struct BufferFacts {
  std::string name;
  const model::Layout* layout = nullptr;
  model::Address begin = 0, end = 0;
  bool is_pageable = false;  // so its size is not known
};

// Stands for a finding's identity, in any process of a run.
enum class FindingKey : std::size_t {};

struct Finding {
  const RuleInfo* rule = nullptr;
  Level level{};
  model::Call call;  // its location() is the line to fix; a finding in a dump has none
  std::string message;
  std::string label{};  // goes under that line
  std::vector<Detail> details{};
  std::string help{};

  // With the rule and the line, these are its identity.
  std::vector<const model::Kernel*> kernels{};
  model::Call buffer{}, graph_site{};  // where they were made
  model::Call counterpart{};           // the other half of a pair
  std::string_view variety{};          // for a rule that finds several kinds of fault at one line
  bool line_can_move = false;          // a garbage collector made the call, at whichever line was running
  FindingKey key{};

  // For each kind of occurrence, the findings that explain it.
  std::set<std::set<FindingKey>> explanations{};
  bool is_crash = false;  // or explains one, so that it cannot be intended

  // What baselines of version 1 know it by, where that differs from its line and its level.
  model::Call anchor{};
  struct Formerly {
    std::optional<model::Call> call;     // the line that it was reported at
    std::optional<model::Call> part_of;  // the line of the finding that stood for it

    std::optional<Level> level;
  };
  Formerly formerly{};

  Picture picture{};
  std::vector<LifeEvent> life{};
  std::optional<BufferFacts> buffer_facts{};

  std::uint64_t occurrences = 1;
  std::uint64_t faults = 1;  // how many different ones it stands for, once those at one line are merged
  std::vector<model::ProcessName> processes{};
  std::set<std::string> tests{};    // by pytest's ids; only one, until those at one line are merged
  bool is_allowed_by_test = false;  // by that test's marker
  std::string input{};              // the file that it was first found in
};

}  // namespace graphlint::analyzers
