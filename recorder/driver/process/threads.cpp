// A Python thread can run nothing but library code. The line that started it is then the only one of the user's.
#include <pthread.h>

#include "recorder/core/python.h"
#include "recorder/core/session.h"
#include "recorder/core/stacks.h"
#include "recorder/driver/bind.h"
#include "recorder/driver/process/next.h"

namespace graphlint::recorder {
namespace {

constinit Next<int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*)> next_pthread_create("pthread_create");

}  // namespace

// Python holds the GIL over this call, so the new thread runs none of its code before its starter is known.
GRAPHLINT_EXPORT int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                                    void* argument) noexcept {
  const int error = next_pthread_create.get()(thread, attributes, start, argument);
  if (const Recording recording; recording && error == 0 && python::minor_version() != 0) note_thread_started(*thread);
  return error;
}

}  // namespace graphlint::recorder
