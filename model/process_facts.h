// What the summary says about a process.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/action.h"
#include "model/process_name.h"

namespace graphlint::model {

struct ComparedCounts {
  std::uint64_t launches = 0, results = 0;
};

struct ProcessFacts {
  ProcessName name;
  events::ProcessStarted started;
  events::ProcessEnded::How ending{};
  bool ended_with_its_trace = false;  // the file was cut off, or the run was stopped through graphlint
  bool stopped_by_job = false;        // another process of the job asked it to end

  std::uint32_t graphs = 0, graphs_never_launched = 0;
  std::uint32_t working_graphs = 0;  // that have work, and whose capture neither failed nor was cut short
  std::uint64_t nodes = 0, launches = 0;
  std::set<std::string> blind_spots;
  bool incomplete = false;  // one of the blind spots hides too much

  struct LastLaunch {
    Call call;
    std::uint32_t graph = 0;
    bool finished = false;
  };
  std::optional<LastLaunch> last_launch;

  // A launch that had stood still for seconds when the log ended.
  struct Stall {
    std::uint32_t graph = 0;
    std::uint64_t launch = 0;
    Worker node;
  };
  std::vector<Stall> stalls;

  // What the values probe kept fingerprints of.
  struct Kept {
    struct Launches {
      std::uint64_t first = 0, last = 0;
    };
    static constexpr std::size_t kMostGraphs = 6;
    std::uint64_t launches = 0, eager_actions = 0;
    std::map<std::uint32_t, Launches> of_first_graphs;
  };
  Kept kept;

  // What the footprints probe measured. A node counts once for each launch.
  struct Measured {
    std::uint64_t launches = 0, eager_kernels = 0, kernels = 0, with_unseen_accesses = 0;
  };
  Measured measured;

  std::optional<ComparedCounts> compared;  // with a reference

  // Of the step that the user would like to capture. Only calls that launch work count.
  struct StepFacts {
    std::uint64_t calls = 0, idle_calls = 0;
    std::uint64_t launches = 0, nanoseconds = 0, waiting_nanoseconds = 0;  // of the call whose host time is the median
    std::vector<std::string> other_functions, other_ranges;                // that repeat, if it has no calls
  };
  StepFacts step;

  [[nodiscard]] bool has(events::Probe probe) const { return std::ranges::count(started.probes, probe) != 0; }
  [[nodiscard]] bool has(events::Capability capability) const {
    return std::ranges::count(started.capabilities, capability) != 0;
  }

  void note_blind_spot(const std::string& text, bool hides_too_much = false) {
    constexpr std::size_t kMost = 100, kLongest = 400;
    incomplete |= hides_too_much;
    if (blind_spots.size() < kMost) blind_spots.insert(text.substr(0, kLongest));
  }
};

}  // namespace graphlint::model
