// This process's recording: whether it is on, its log, and the guard against re-entry.
#pragma once

#include <atomic>
#include <cerrno>
#include <string_view>

#include "recorder/core/process_state.h"
#include "trace/events/codec.h"
#include "trace/events/events.h"

namespace graphlint::recorder {

// Leaves errno as it found it.
class KeptErrno {
 public:
  KeptErrno() = default;
  KeptErrno(const KeptErrno&) = delete;
  KeptErrno& operator=(const KeptErrno&) = delete;
  ~KeptErrno() { errno = saved_; }

 private:
  int saved_ = errno;
};

// Marks the thread as inside the recorder, so that what the recorder or the driver calls is not recorded.
class Recording {
 public:
  enum class Start { kIfNeeded, kNever };

  explicit Recording(Start start = Start::kNever);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  // False when the call is to be passed on unseen.
  explicit operator bool() const { return active_; }

  // The errno to leave behind, once the program's own call has set it.
  void keep_errno() { saved_errno_ = errno; }

 private:
  int saved_errno_ = errno;
  bool active_ = false;
};

// True if this process would record once it touches CUDA.
bool recording_is_wanted();

// A log that a forked child may start on its own account; see Recording::Start.
Recording::Start start_unless_forked();

// Marks the log as whole. Records may still follow.
void finish_log();

namespace locked {
events::Encoder& encoder();
void append(events::Bytes record);
void switch_to(events::Switched position);

// For definitions, which belong to no thread.
template <class Event>
void define(const Event& event) {
  append(encoder().encode(event));
}
}  // namespace locked

events::NameId intern(std::string_view text);

// A name that a hot path logs again and again.
class CachedName {
 public:
  constexpr explicit CachedName(const char* text) : text_(text) {}
  events::NameId id();

 private:
  const char* text_;
  std::atomic<std::uint64_t> generation_and_id_ = 0;
};

enum class Loss { kPartial, kIncomplete };

// Said once, and only in a process that comes to use CUDA.
void report_blind_spot(std::string_view text, Loss loss = Loss::kPartial);

namespace locked {
void report_blind_spot(std::string_view text, Loss loss = Loss::kPartial);
}

}  // namespace graphlint::recorder
