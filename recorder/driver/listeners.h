// Moments that the hooks announce. recorder/wiring.cpp defines these, so that the hooks need not know who listens.
#pragma once

#include "recorder/driver/handover.h"
#include "recorder/driver/kernel_declarations.h"
#include "recorder/driver/operator_tensors.h"

namespace graphlint::recorder {
struct KernelLaunch;
}

namespace graphlint::recorder::listeners {

// The program is about to start CUDA.
void before_driver_starts();

// When CUDA starts and when a stream is made: before any capture, and never under an allocator's lock.
void on_driver_ready();

void on_capture_began();
void on_step_began();

// This thread is about to log work, or a call's failure.
void on_work();

// Work that runs at once has been logged.
void on_eager_work(CUstream stream, const KernelLaunch& launch);
void on_eager_work(CUstream stream, const events::WorkIssued& work);

// A node is about to be logged. It was captured from `stream`, or set in `exec`, or neither.
void on_node(CUgraphNode node, const events::Operation& operation, CUstream stream, CUgraphExec exec);
void on_node_copied(CUgraphNode original, CUgraphNode copy);
void on_node_enabled(CUgraphExec exec, CUgraphNode node, bool is_enabled);

// Memory or a block has come, or is about to go.
void on_memory(const events::Allocated& allocated);
void on_memory(const events::Released& released);

// Announced only if wants_tensors(). The first is for any tensor that the program could pass to a kernel.
bool wants_tensors();
void on_tensor(const events::Tensor& tensor);
void on_operator_end(const OperatorTensors& tensors);

void on_synchronized();
void on_stream_ending(CUstream stream);
void on_exit();

// A call's failure is about to be logged.
void on_failure(CUresult result);

// Around every launch of a graph.
void before_launch(CUgraphExec exec, CUstream stream);
void after_launch(bool has_succeeded);

// If this is true, the next four are announced. Each must run its call, which forwards, logs and says whether it
// succeeded. A kernel's call may be run again if it failed.
bool wants_to_run_calls();
using Run = std::function<bool()>;
void run_kernel(CUstream stream, const KernelLaunch& launch, const Run& run);
void run_launch(CUgraphExec exec, CUstream stream, const Run& run);
void run_exec_change(CUgraphExec exec, void* new_kernel, const Run& run);
void run_capture_start(const Run& run);

// True if the listener will destroy it later.
bool takes_over_destruction(CUgraph graph);

// Must forward the call, and log it if it succeeded.
void on_handover(const Handover& handover);

// Must forward the call, which says whether it succeeded.
void on_exec_destruction(CUgraphExec exec, const std::function<bool()>& forward);

// This thread has loaded a module, from a file unless `path` is null. No lock is held.
KernelDeclarations on_module_loaded(const char* path);

// Python is about to initialise an extension module, and this thread holds the GIL.
void on_extension_load(const char* init_function);

}  // namespace graphlint::recorder::listeners
