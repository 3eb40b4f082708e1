#include "recorder/core/process_state.h"

#include <atomic>

namespace graphlint::recorder {
namespace {

struct Abandoned {
  void* state;
  Abandoned* next;
};

constinit std::mutex mutex;
unsigned generation = 0;
constinit std::atomic<Abandoned*> abandoned = nullptr;

}  // namespace

std::mutex& recorder_mutex() { return mutex; }

unsigned process_generation() { return generation; }

void start_next_generation() { ++generation; }

void abandon(void* inherited) {
  if (inherited == nullptr) return;
  auto* link = new Abandoned{inherited, nullptr};
  link->next = abandoned.exchange(link);
}

}  // namespace graphlint::recorder
