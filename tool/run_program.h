// Starts the program with the recorder preloaded, passes signals on to it, and waits for its end.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "trace/events/events.h"
#include "trace/files.h"

namespace graphlint::tool {

struct Job {
  trace::Path executable;
  std::vector<std::string> arguments;    // with the program's name
  std::vector<std::string> environment;  // NAME=value
  std::optional<std::uint32_t> timeout_seconds;
  // A short piece of work, done twice a second while the job runs, and again at once if it returns true.
  std::function<bool()> chore;
};

// Leaves recorder_loaded unset.
events::RunEnded run_job(const Job& job);

}  // namespace graphlint::tool
