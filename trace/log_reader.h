// Reads a raw log through all of its parts, even while it is being written and packed.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "trace/events/raw_log.h"
#include "trace/log_parts.h"
#include "trace/records.h"

namespace graphlint::trace {

class LogReader {
 public:
  explicit LogReader(Path log) : log_(std::move(log)), packed_(log_) {}

  // Passes on the whole records that the last call did not reach. `on_progress` gets the bytes of disk read so far.
  void read_new_records(RecordSink& sink, const std::function<void(std::uint64_t)>& on_progress = {});

  // Of a log that has parts: the one that is not there, or is cut short, if that is where the records stopped.
  [[nodiscard]] std::optional<std::uint64_t> missing_part() const { return missing_part_; }

 private:
  enum class Reached : std::uint8_t { kLastRecord, kEndOfFile, kNoSuchPart };

  Reached read_part(RecordSplitter& splitter, const std::function<void()>& on_chunk);

  Path log_;
  PackedParts packed_;
  std::uint64_t part_ = 0, offset_ = sizeof(events::FileHeader), plain_bytes_ = 0;
  std::optional<std::uint64_t> missing_part_;
};

}  // namespace graphlint::trace
