// Logs events as this thread's.
#pragma once

#include <mutex>

#include "recorder/core/session.h"
#include "recorder/core/threads.h"

namespace graphlint::recorder {

namespace locked {
template <class Event>
void log(const Event& event) {
  const ThreadState& thread = this_thread();
  switch_to({thread.id, thread.context});
  define(event);
}
}  // namespace locked

template <class Event>
void log(const Event& event) {
  const std::lock_guard lock(recorder_mutex());
  locked::log(event);
}

}  // namespace graphlint::recorder
