// A probe's kernels ship as PTX, which the driver compiles once for each context.
#pragma once

#include <unordered_map>

#include "recorder/core/process_state.h"
#include "recorder/core/threads.h"
#include "recorder/probes/commands.h"

namespace graphlint::recorder::probes {

class Module {
 public:
  explicit Module(const char* code) : result_(commands().load_module(&module_, code)) {}

  CUfunction find(const char* name) {
    CUfunction kernel = nullptr;
    if (result_ == CUDA_SUCCESS) result_ = commands().find_function(&kernel, module_, name);
    return kernel;
  }
  [[nodiscard]] CUresult result() const { return result_; }

 private:
  RelaxedCaptureMode relaxed_;
  CUmodule module_ = nullptr;
  CUresult result_;
};

// `Kernels` has a `result`, which says why they are missing.
template <class Kernels>
Kernels once_for_current_context(Kernels (*load)()) {
  const events::ContextId context = this_thread().context;
  if (context == events::ContextId::kNone) return {.result = CUDA_ERROR_INVALID_CONTEXT};
  std::unique_lock lock(recorder_mutex());
  auto& loaded = process_state<std::unordered_map<events::ContextId, Kernels>>();
  if (const auto known = loaded.find(context); known != loaded.end()) return known->second;
  lock.unlock();
  const Kernels kernels = load();
  lock.lock();
  return loaded.try_emplace(context, kernels).first->second;
}

}  // namespace graphlint::recorder::probes
