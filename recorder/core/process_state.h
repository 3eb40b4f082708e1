// What the recorder keeps for the whole process, and the one lock that guards it.
#pragma once

#include <mutex>

namespace graphlint::recorder {

// Guards the log and the recorder's tables. Neither the driver nor the dynamic loader may be called under it,
// because their own locks can be held on the way into a hook.
std::mutex& recorder_mutex();

// How many forks lie between the program's start and this process.
unsigned process_generation();

// For a forked child, before anything else uses the recorder.
void start_next_generation();

// Gives up what a forked child inherited. It stays reachable, or the program's leak checker would report it.
void abandon(void* inherited);

template <class State>
[[gnu::cold, gnu::noinline]] State* make_state(State* inherited) {
  abandon(inherited);
  return new State();
}

// State that lives as long as the recording. It is never destroyed, since programs call CUDA from exit handlers,
// and a forked child starts afresh, since its ids belong to another log. Use it under the recorder's mutex.
template <class State>
State& process_state() {
  static State* state = nullptr;
  static unsigned generation = 0;
  if (state == nullptr || generation != process_generation()) {
    state = make_state(state);
    generation = process_generation();
  }
  return *state;
}

}  // namespace graphlint::recorder
