#include "recorder/thread_state.h"

#include <pthread.h>
#include <sys/prctl.h>

#include <array>
#include <atomic>
#include <string_view>

#include "recorder/host_memory.h"
#include "recorder/session.h"

namespace graphlint::recorder {
namespace {

// Not a thread_local object: the main thread's would be destroyed before the exit handlers that call CUDA.
__thread ThreadState* current = nullptr;
constinit std::atomic<std::uint32_t> threads_seen = 0;

void on_thread_exit(void* /*marker*/) {
  if (current == nullptr) return;
  on_thread_stack_gone(current->id);
  if (const Recording recording; recording) log(events::ThreadEnded{current->id});
  delete current;
  current = nullptr;
}

bool has_autograd_name() {
  std::array<char, 16> name{};
  return prctl(PR_GET_NAME, name.data()) == 0 && std::string_view(name.data()).starts_with("pt_autograd");
}

[[gnu::cold, gnu::noinline]] ThreadState& start_thread() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, on_thread_exit);
    return made;
  }();
  current = new ThreadState();
  current->id = static_cast<events::ThreadId>(++threads_seen);
  current->serves_autograd = has_autograd_name();
  pthread_setspecific(key, current);
  return *current;
}

}  // namespace

ThreadState& this_thread() { return current != nullptr ? *current : start_thread(); }

void forget_this_thread() { current = nullptr; }

}  // namespace graphlint::recorder
