// Interned stacks: native frames, then Python's, then those of the thread that waits for this one.
#pragma once

#include <pthread.h>

#include "recorder/core/native_stack.h"
#include "trace/events/types.h"

namespace graphlint::recorder {

events::StackId current_stack();

// The stack of eager work or of a block's release. In Python it costs several percent of a small operation, so
// it is taken only once the process has a graph, or a step, that a finding could be about.
events::StackId stack_if_useful();
void note_graphs_exist();
bool do_graphs_exist();

NativeUnwinder& this_threads_unwinder();

// Makes this thread's stack the one that started the new thread, if it is in Python.
void note_thread_started(pthread_t thread);

// Threads whose names begin like this work for another, whose line is the one that the user needs.
void name_worker_threads(const char* prefix);

// Makes this thread's stack the one that they work for.
void note_waiting_for_workers();

}  // namespace graphlint::recorder
