#include "recorder/probes/ticker.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <vector>

#include "recorder/core/session.h"

namespace graphlint::recorder::probes {
namespace {

struct Ticks {
  std::vector<void (*)()> all;
};

Ticks ticks_so_far() {
  const std::lock_guard lock(recorder_mutex());
  return process_state<Ticks>();
}

void* keep_ticking(void* /*unused*/) {
  for (;;) {
    usleep(1'000'000 / kTicksEachSecond);
    if (const Recording recording; recording) {
      for (const auto tick : ticks_so_far().all) tick();
    }
  }
}

}  // namespace

void start_thread(void* (*body)(void*)) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool has_started = pthread_create(&thread, nullptr, body, nullptr) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (!has_started) return report_blind_spot("the probes have no thread to read their results", Loss::kIncomplete);
  pthread_setname_np(thread, "graphlint");
  pthread_detach(thread);
}

void keep_calling(void (*tick)()) {
  std::unique_lock lock(recorder_mutex());
  auto& ticks = process_state<Ticks>().all;
  if (std::ranges::count(ticks, tick) != 0) return;
  ticks.push_back(tick);
  if (ticks.size() != 1) return;
  lock.unlock();
  start_thread(keep_ticking);
}

}  // namespace graphlint::recorder::probes
