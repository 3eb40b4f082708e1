#include "recorder/core/threads.h"

#include <pthread.h>

#include <atomic>
#include <utility>

#include "recorder/core/session.h"

namespace graphlint::recorder {
namespace {

// Not a thread_local object: the main thread's would be destroyed before the exit handlers that call CUDA.
__thread ThreadState* current = nullptr;
constinit std::atomic<std::uint32_t> threads_seen = 0;

void on_thread_exit(void* /*marker*/) {
  if (current == nullptr) return;
  for (const ThreadState::Part& part : std::exchange(current->parts, {})) {
    *part.slot = nullptr;
    part.destroy(part.state);
  }
  if (const Recording recording; recording) {
    const std::lock_guard lock(recorder_mutex());
    locked::switch_to({current->id, current->context});
    locked::define(events::ThreadEnded{current->id});
  }
  delete current;
  current = nullptr;
}

[[gnu::cold, gnu::noinline]] ThreadState& start_thread() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, on_thread_exit);
    return made;
  }();
  current = new ThreadState();
  current->id = static_cast<events::ThreadId>(++threads_seen);
  pthread_setspecific(key, current);
  return *current;
}

}  // namespace

ThreadState& this_thread() { return current != nullptr ? *current : start_thread(); }

void forget_this_thread() {
  if (current == nullptr) return;
  for (const ThreadState::Part& part : current->parts) *part.slot = nullptr;
  abandon(std::exchange(current, nullptr));
}

}  // namespace graphlint::recorder
