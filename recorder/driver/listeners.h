// Moments that the hooks announce. recorder/wiring.cpp defines these, so that the hooks need not know who listens.
#pragma once

#include "recorder/driver/handover.h"
#include "recorder/driver/kernel_declarations.h"

namespace graphlint::recorder::listeners {

// When CUDA starts and when a stream is made: before any capture, and never under an allocator's lock.
void on_driver_ready();

void on_capture_began();

// This thread is about to log work, or a call's failure.
void on_work();

// A call's failure is about to be logged.
void on_failure();

// Must forward the call, and log it if it succeeded.
void on_handover(const Handover& handover);

// Must forward the call, which says whether it succeeded.
void on_exec_destruction(CUgraphExec exec, const std::function<bool()>& forward);

// This thread has loaded a module, from a file unless `path` is null. No lock is held.
KernelDeclarations on_module_loaded(const char* path);

// Python is about to initialise an extension module, and this thread holds the GIL.
void on_extension_load(const char* init_function);

}  // namespace graphlint::recorder::listeners
