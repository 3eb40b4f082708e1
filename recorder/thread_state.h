// What the recorder keeps for each thread, most of it to spare the hot paths a lock or an allocation.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "recorder/flat_map.h"
#include "recorder/native_stack.h"
#include "trace/events/events.h"

namespace graphlint::recorder {

struct KernelLayout;

struct ThreadState {
  events::ThreadId id{};

  const void* context_handle = nullptr;
  events::ContextId context{};
  unsigned contexts_generation = 0;

  NativeUnwinder unwinder;
  FlatMap<events::StackId> stacks;
  bool serves_autograd = false;

  FlatMap<const KernelLayout*> kernels;
  unsigned kernels_generation = 0;
  events::KernelLaunched launch;

  std::vector<std::string> nvtx_ranges;
  std::size_t nvtx_depth = 0;
  int open_captures = 0;
};

ThreadState& this_thread();

// For a forked child, whose one thread must not go on with the parent's ids.
void forget_this_thread();

}  // namespace graphlint::recorder
