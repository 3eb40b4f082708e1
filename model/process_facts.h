// What the summary says about a process.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "model/call.h"

namespace graphlint::model {

struct ProcessFacts {
  std::string label;  // "rank 1" or "process 2"
  events::ProcessStarted started;
  events::ProcessEnded::How ending{};
  bool ended_with_its_trace = false;  // the file was cut off, or the run was stopped through graphlint
  std::uint32_t graphs = 0, graphs_never_launched = 0;
  std::uint64_t nodes = 0, launches = 0;
  std::set<std::string> blind_spots;
  bool incomplete = false;  // one of the blind spots hides too much

  struct LastLaunch {
    Call call;
    std::uint32_t graph = 0;
    bool finished = false;
  };
  std::optional<LastLaunch> last_launch;
};

}  // namespace graphlint::model
