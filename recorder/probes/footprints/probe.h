// Chooses what is measured, and when modules are patched. Each of the first five runs its call.
#pragma once

#include "recorder/driver/kernels.h"
#include "recorder/driver/listeners.h"

namespace graphlint::recorder::footprints {

void run_kernel(CUstream stream, const KernelLaunch& launch, const listeners::Run& run);
void run_launch(CUgraphExec exec, CUstream stream, const listeners::Run& run);
void run_exec_change(CUgraphExec exec, void* new_kernel, const listeners::Run& run);
void run_capture_start(const listeners::Run& run);
void run_handover(const Handover& handover, void (*complete)(const Handover&));

void on_eager_work(CUstream stream, const events::WorkIssued& work);
void forget(CUgraphExec exec);

}  // namespace graphlint::recorder::footprints
