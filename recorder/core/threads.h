// What the recorder keeps for each thread, most of it to spare the hot paths a lock or an allocation.
#pragma once

#include <vector>

#include "trace/events/types.h"

namespace graphlint::recorder {

struct ThreadState {
  struct Part {
    void* state;
    void** slot;
    void (*destroy)(void* state);
  };

  events::ThreadId id{};
  events::ContextId context{};
  std::vector<Part> parts;
};

ThreadState& this_thread();

template <class State>
[[gnu::cold, gnu::noinline]] void* add_thread_part(void*& slot) {
  ThreadState& thread = this_thread();
  thread.parts.push_back({new State(), &slot, [](void* state) { delete static_cast<State*>(state); }});
  return slot = thread.parts.back().state;
}

// A module's own state for this thread. It is destroyed when the thread ends, and a forked child starts afresh.
template <class State>
State& thread_state() {
  static __thread void* slot = nullptr;
  return *static_cast<State*>(slot != nullptr ? slot : add_thread_part<State>(slot));
}

// For a forked child, whose one thread must not go on with the parent's ids.
void forget_this_thread();

}  // namespace graphlint::recorder
