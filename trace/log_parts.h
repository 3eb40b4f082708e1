// The files in which a long raw log goes on: its numbered parts, and the one that holds the full parts compressed.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "trace/files.h"

namespace graphlint::trace {

// Part 0 is the log itself, and is never packed.
Path path_of_part(const Path& log, std::uint64_t part);
Path packed_path_of(const Path& log);

// Moves the full parts of a folder's logs into their packed files, while the logs are being written. A part is deleted
// only once its copy is on the disk, so a kill at any moment loses nothing.
class LogPacker {
 public:
  explicit LogPacker(Path folder) : folder_(std::move(folder)) {}

  // At most one part of each log. False if there was none, or none could be packed; they then stay as they are.
  bool pack_some();

 private:
  struct Progress {
    std::uint64_t next_part = 1, packed_bytes = 0;
  };

  static void pack_next(const Path& log, Progress& progress);

  Path folder_;
  std::map<Path, Progress> logs_;
};

// Reads a log's packed parts, in rising order.
class PackedParts {
 public:
  explicit PackedParts(const Path& log) : path_(packed_path_of(log)) {}

  // Nothing if that part has not been packed.
  std::optional<std::vector<std::uint8_t>> unpack(std::uint64_t part);

  [[nodiscard]] std::uint64_t bytes_passed() const { return offset_; }

 private:
  Path path_;
  std::uint64_t part_ = 1, offset_ = 0;  // where that part begins
};

}  // namespace graphlint::trace
