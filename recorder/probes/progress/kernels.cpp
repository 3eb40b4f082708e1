#include "recorder/probes/progress/kernels.h"

#include <unordered_map>

#include "recorder/core/process_state.h"
#include "recorder/core/threads.h"
#include "recorder/probes/commands.h"

namespace graphlint::recorder::progress {
namespace {

// Parallel nodes take turns, so that a fault has one suspect. They may be waiting for each other, though, so a node
// goes ahead after a tenth of a second, and after eight of those in one executable no node waits any more.
constexpr const char* kCode = R"(
.version 7.0
.target sm_52
.address_size 64

.global .align 8 .u64 turns[65536];

.visible .entry graphlint_count(.param .u64 launches) {
  .reg .u64 %word, %count;
  ld.param.u64 %word, [launches];
  ld.volatile.global.u64 %count, [%word];
  add.u64 %count, %count, 1;
  st.volatile.global.u64 [%word], %count;
  ret;
}

.visible .entry graphlint_step(.param .u64 ended, .param .u64 began) {
  .reg .u64 %word, %now;
  ld.param.u64 %word, [ended];
  st.volatile.global.u64 [%word], 0;
  ld.param.u64 %word, [began];
  mov.u64 %now, %globaltimer;
  or.b64 %now, %now, 1;
  st.volatile.global.u64 [%word], %now;
  ret;
}

.visible .entry graphlint_enter(.param .u64 began, .param .u64 turn, .param .u64 timeouts) {
  .reg .u64 %word, %turn, %turns, %owner, %counter, %count, %start, %now, %waited;
  .reg .pred %p;
  ld.param.u64 %word, [began];
  ld.param.u64 %turn, [turn];
  and.b64 %turn, %turn, 0x7fff8;
  mov.u64 %turns, turns;
  add.u64 %turn, %turn, %turns;
  atom.global.cas.b64 %owner, [%turn], 0, %word;
  setp.eq.u64 %p, %owner, 0;
  @%p bra BEGIN;
  ld.param.u64 %counter, [timeouts];
  ld.volatile.global.u64 %count, [%counter];
  setp.ge.u64 %p, %count, 8;
  @%p bra BEGIN;
  mov.u64 %start, %globaltimer;
WAIT:
  atom.global.cas.b64 %owner, [%turn], 0, %word;
  setp.eq.u64 %p, %owner, 0;
  @%p bra BEGIN;
  mov.u64 %now, %globaltimer;
  sub.u64 %waited, %now, %start;
  setp.lt.u64 %p, %waited, 100000000;
  @%p bra WAIT;
  add.u64 %count, %count, 1;
  st.volatile.global.u64 [%counter], %count;
BEGIN:
  mov.u64 %now, %globaltimer;
  or.b64 %now, %now, 1;
  st.volatile.global.u64 [%word], %now;
  ret;
}

.visible .entry graphlint_leave(.param .u64 ended, .param .u64 turn) {
  .reg .u64 %word, %turn, %turns, %owner;
  ld.param.u64 %word, [ended];
  st.volatile.global.u64 [%word], 0;
  membar.sys;
  ld.param.u64 %turn, [turn];
  and.b64 %turn, %turn, 0x7fff8;
  mov.u64 %turns, turns;
  add.u64 %turn, %turn, %turns;
  atom.global.cas.b64 %owner, [%turn], %word, 0;
  ret;
}
)";

struct Loaded {
  std::unordered_map<events::ContextId, Kernels> by_context;
};

Kernels load() {
  const probes::RelaxedCaptureMode relaxed;
  CUmodule module = nullptr;
  Kernels kernels{.result = probes::commands().load_module(&module, kCode)};
  const auto find = [&](CUfunction& kernel, const char* name) {
    if (kernels.result == CUDA_SUCCESS) kernels.result = probes::commands().find_function(&kernel, module, name);
  };
  find(kernels.count, "graphlint_count");
  find(kernels.step, "graphlint_step");
  find(kernels.enter, "graphlint_enter");
  find(kernels.leave, "graphlint_leave");
  return kernels;
}

}  // namespace

Kernels kernels_of_current_context() {
  const events::ContextId context = this_thread().context;
  if (context == events::ContextId::kNone) return {.result = CUDA_ERROR_INVALID_CONTEXT};
  std::unique_lock lock(recorder_mutex());
  auto& loaded = process_state<Loaded>().by_context;
  if (const auto known = loaded.find(context); known != loaded.end()) return known->second;
  lock.unlock();
  const Kernels kernels = load();
  lock.lock();
  return loaded.try_emplace(context, kernels).first->second;
}

}  // namespace graphlint::recorder::progress
