// Starts the program with the recorder preloaded, passes signals on to it, and waits for its end.
#pragma once

#include <cstdint>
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
};

// Leaves recorder_loaded unset.
events::RunEnded run_job(const Job& job);

}  // namespace graphlint::tool
