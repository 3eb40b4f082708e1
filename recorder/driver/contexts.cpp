#include "recorder/driver/contexts.h"

#include <atomic>
#include <cstdlib>
#include <unordered_map>

#include "recorder/core/log.h"
#include "recorder/core/lookup.h"
#include "recorder/core/threads.h"
#include "recorder/driver/allocations.h"
#include "recorder/driver/kernels.h"
#include "recorder/driver/pinned_memory.h"
#include "recorder/driver/queries.h"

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

struct LastSeen {
  CUcontext context = nullptr;
  unsigned generation = 0;
};

constinit std::atomic<unsigned> destructions = 0;

// The driver reads the variable once, when it starts.
bool launches_block() {
  static Lookup<bool> found;
  return found.get([] {
    const char* value = getenv("CUDA_LAUNCH_BLOCKING");
    return value != nullptr && std::strtol(value, nullptr, 10) != 0;
  });
}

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
    locked::define(events::ContextDefined{static_cast<std::uint32_t>(device), pageable != 0, launches_block()});
  }
  return entry->second.id;
}

}  // namespace

void note_driver_started() { launches_block(); }

void refresh_current_context() {
  CUcontext context = nullptr;
  driver().current_context(&context);
  LastSeen& last = thread_state<LastSeen>();
  const unsigned generation = destructions.load(std::memory_order_relaxed);
  if (context == last.context && generation == last.generation) return;
  const events::ContextId id = this_thread().context = identify_current(context);
  last = {id != events::ContextId::kNone ? context : nullptr, generation};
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
    locked::forget_allocations_of(entry.mapped().id);
    locked::forget_pinned_of(entry.mapped().id);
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
