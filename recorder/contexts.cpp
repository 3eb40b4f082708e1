#include "recorder/contexts.h"

#include <atomic>
#include <unordered_map>

#include "recorder/driver.h"
#include "recorder/driver_memory.h"
#include "recorder/kernels.h"
#include "recorder/session.h"
#include "recorder/thread_state.h"

namespace graphlint::recorder {
namespace {

struct Contexts {
  struct Known {
    events::ContextId id;
    CUdevice device;
  };
  std::unordered_map<CUcontext, Known> live;
  std::uint32_t count = 0;
};

constinit std::atomic<unsigned> destructions = 0;

events::ContextId identify_current(CUcontext context) {
  if (context == nullptr) return {};
  if (const events::ContextId id = known_context(context); id != events::ContextId::kNone) return id;
  CUdevice device = 0;
  if (driver().current_device(&device) != CUDA_SUCCESS) return {};
  int pageable = 0;
  driver().device_attribute(&pageable, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device);

  const std::lock_guard lock(recorder_mutex());
  Contexts& contexts = process_state<Contexts>();
  const auto [entry, is_new] = contexts.live.try_emplace(context, Contexts::Known{{}, device});
  if (is_new) {
    entry->second.id = static_cast<events::ContextId>(++contexts.count);
    locked::define(events::ContextDefined{static_cast<std::uint32_t>(device), pageable != 0});
  }
  return entry->second.id;
}

}  // namespace

void refresh_current_context() {
  CUcontext context = nullptr;
  driver().current_context(&context);
  ThreadState& thread = this_thread();
  const unsigned generation = destructions.load(std::memory_order_relaxed);
  if (context == thread.context_handle && generation == thread.contexts_generation) return;
  thread.context = identify_current(context);
  thread.context_handle = thread.context != events::ContextId::kNone ? context : nullptr;
  thread.contexts_generation = generation;
}

events::ContextId known_context(CUcontext context) {
  const std::lock_guard lock(recorder_mutex());
  const auto& live = process_state<Contexts>().live;
  const auto entry = live.find(context);
  return entry != live.end() ? entry->second.id : events::ContextId::kNone;
}

void log_context_destroyed(events::Call call, CUcontext context) {
  forget_kernels();
  const std::lock_guard lock(recorder_mutex());
  if (const auto entry = process_state<Contexts>().live.extract(context)) {
    locked::log(events::ContextDestroyed{call, entry.mapped().id});
    locked::forget_live_allocations();
    ++destructions;
  }
}

void log_contexts_destroyed_on(events::Call call, CUdevice device) {
  std::vector<CUcontext> candidates;
  {
    const std::lock_guard lock(recorder_mutex());
    for (const auto& [context, known] : process_state<Contexts>().live) {
      if (known.device == device) candidates.push_back(context);
    }
  }
  for (CUcontext context : candidates) {
    unsigned version = 0;
    const CUresult result = driver().context_version(context, &version);
    if (result == CUDA_ERROR_CONTEXT_IS_DESTROYED || result == CUDA_ERROR_INVALID_CONTEXT)
      log_context_destroyed(call, context);
  }
}

}  // namespace graphlint::recorder
