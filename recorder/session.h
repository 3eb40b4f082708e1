// This process's recording: whether it is on, its log, and the guard against re-entry.
#pragma once

#include <cerrno>
#include <mutex>
#include <string_view>

#include "trace/events/codec.h"
#include "trace/events/events.h"

namespace graphlint::recorder {

// Guards the log and the recorder's tables. Neither the driver nor the dynamic loader may be called under it,
// because their own locks can be held on the way into a hook.
std::mutex& recorder_mutex();

template <class State>
[[gnu::cold, gnu::noinline]] State* make_state() {
  return new State();
}

// State that lives as long as the recording. It is never destroyed, since programs call CUDA from exit handlers,
// and a forked child starts afresh, since its ids belong to another log. Use it under the recorder's mutex.
unsigned process_generation();
template <class State>
State& process_state() {
  static State* state = nullptr;
  static unsigned generation = 0;
  if (state == nullptr || generation != process_generation()) {
    state = make_state<State>();
    generation = process_generation();
  }
  return *state;
}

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

namespace locked {
events::Encoder& encoder();
void append(events::Bytes record);
void switch_to_this_thread();

// For definitions, which belong to no thread.
template <class Event>
void define(const Event& event) {
  append(encoder().encode(event));
}

template <class Event>
void log(const Event& event) {
  switch_to_this_thread();
  define(event);
}
}  // namespace locked

template <class Event>
void log(const Event& event) {
  const std::lock_guard lock(recorder_mutex());
  locked::log(event);
}

events::NameId intern(std::string_view text);

enum class Loss { kPartial, kIncomplete };

// Said once, and only in a process that comes to use CUDA.
void report_blind_spot(std::string_view text, Loss loss = Loss::kPartial);

}  // namespace graphlint::recorder
