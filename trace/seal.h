// Turns raw logs into the records of a sealed trace: one process after another, with stacks as source lines.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "trace/files.h"
#include "trace/records.h"

namespace graphlint::trace {

struct ReadOptions {
  Path source_root;  // files under it are stored relative to it
  std::function<void(double fraction)> progress{};
};

// A folder's raw logs, by rank and then by process id.
std::vector<Path> raw_logs_in(const Path& directory);

// Returns whether every process was recorded to its end, or until the job stopped it.
bool seal(const std::vector<Path>& logs, const events::RunEnded& run, const ReadOptions& options, RecordSink& sink);

}  // namespace graphlint::trace
