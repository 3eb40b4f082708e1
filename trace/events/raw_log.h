// The raw log: one process's records in memory-mapped files, so that a kill loses nothing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "trace/events/codec.h"
#include "trace/events/events.h"

namespace graphlint::events {

constexpr const char* kRawDirectoryVariable = "GRAPHLINT_RAW_DIR";
constexpr const char* kSizeCapVariable = "GRAPHLINT_MAX_LOG_BYTES";
constexpr const char* kOperatorsVariable = "GRAPHLINT_OPERATORS";
constexpr const char* kStepVariable = "GRAPHLINT_STEP";
constexpr const char* kProbesVariable = "GRAPHLINT_PROBES";  // their names, separated by commas
constexpr std::array<std::string_view, 3> kProbeNames{"progress", "values", "footprints"};  // by events::Probe
constexpr const char* kProbeLaunchesVariable = "GRAPHLINT_PROBE_LAUNCHES";                  // FIRST-LAST
constexpr const char* kValuesBudgetVariable = "GRAPHLINT_MAX_VALUE_BYTES";
constexpr const char* kSanitizerVariable = "GRAPHLINT_SANITIZER_LIBRARY";
constexpr const char* kSanitizerLibrary = "libsanitizer-public.so";
constexpr const char* kAllowedRulesVariable = "GRAPHLINT_TEST_ALLOWS";  // set by the pytest plugin for each test
constexpr const char* kLoadedMark = "loaded";
constexpr const char* kRawLogExtension = ".log";

// A long log goes on in NAME.log.1, NAME.log.2 and so on, which graphlint moves into NAME.log.packed once they are
// full. A full part ends with its last record; the one that is being written always has a zero byte after that.
constexpr std::uint64_t kPartBytes = 16 << 20;
constexpr const char* kPackedSuffix = ".packed";
constexpr std::uint32_t kVersionWithParts = 2;

using Magic = std::array<char, 8>;
constexpr Magic kRawLogMagic{'\x89', 'G', 'L', 'R', 'A', 'W', '\r', '\n'};
constexpr Magic kTraceMagic{'\x89', 'G', 'L', 'T', 'R', 'C', '\r', '\n'};

// Begins both a raw log and a sealed trace.
struct FileHeader {
  Magic magic{};
  std::uint32_t version = kFormatVersion;
  ProcessEnded::How ending = ProcessEnded::How::kCutOff;  // raw logs only; rewritten in place when the log ends
  // Raw logs only. Other processes of the job set these, each with a write of its own.
  std::uint8_t was_asked_to_stop = 0;  // by SIGTERM, SIGINT or SIGHUP
  std::uint8_t died_otherwise = 0;     // of any other signal
  std::uint8_t reserved = 0;
};
static_assert(sizeof(FileHeader) == 16);

// Not thread-safe. It keeps no descriptor open, because programs close descriptors that they do not own.
class RawLogWriter {
 public:
  RawLogWriter() = default;
  RawLogWriter(const RawLogWriter&) = delete;
  RawLogWriter& operator=(const RawLogWriter&) = delete;
  ~RawLogWriter();

  // Fails, with errno set, if the file exists or cannot be made. The cap is on the disk space that the log takes.
  [[nodiscard]] bool create(std::string path, std::uint64_t size_cap);

  // False once the log has stopped; its header then says why.
  bool append(Bytes record);

  // Records may still follow: exit handlers run in no useful order.
  void mark_finished();

 private:
  bool make_room(std::size_t bytes);
  bool map_window(std::size_t bytes_needed);
  bool begin_next_part();
  void measure_earlier_parts();
  bool stop(ProcessEnded::How why);

  // Valid until the next call.
  const char* path_with(std::string_view suffix);
  const char* path_of_part(std::uint64_t part);

  std::string path_;
  std::size_t name_length_ = 0;
  std::uint64_t size_cap_ = 0, earlier_bytes_ = 0;
  std::uint64_t part_ = 0, oldest_unpacked_ = 1;
  FileHeader* header_ = nullptr;
  std::uint8_t* window_ = nullptr;
  std::uint64_t window_begin_ = 0, window_end_ = 0, position_ = 0;
  bool stopped_ = false;
};

// For a log whose process was replaced by exec, which is no crash. False if there is no such log.
bool mark_raw_log_finished(const char* path);

// For another process's log. Both are safe in a signal handler.
void mark_raw_log_asked_to_stop(const char* path);
void mark_raw_log_died_otherwise(const char* path);

// A file's bytes in shared memory, with their disk space reserved. Null, with errno set, if that fails.
void* map_reserved(const char* path, std::uint64_t offset, std::uint64_t bytes);

}  // namespace graphlint::events
