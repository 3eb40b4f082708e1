// Turns raw logs into the records of a sealed trace: one process after another, with stacks as source lines.
#pragma once

#include <functional>
#include <memory>
#include <string>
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

// What a log says at its beginning. Fields that it has not written yet are empty.
struct LogStart {
  events::ProcessStarted process;
  std::string test;  // that was running
};
LogStart start_of_log(const Path& log);

// Takes one log after another, and can follow the last as it grows.
class Sealer {
 public:
  Sealer(const events::RunEnded& run, const Path& source_root, RecordSink& sink);
  ~Sealer();

  void begin_process(const Path& log);
  // Returns how many records there were, apart from those that only say which test is running.
  std::uint64_t seal_new_records(const std::function<void(std::uint64_t bytes_of_disk)>& on_progress = {});
  // As its log said when it was begun.
  [[nodiscard]] events::ProcessEnded ending() const;
  void end_process(const events::ProcessEnded& ended);
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Returns whether every process was recorded to its end, or until the job stopped it.
bool seal(const std::vector<Path>& logs, const events::RunEnded& run, const ReadOptions& options, RecordSink& sink);

}  // namespace graphlint::trace
