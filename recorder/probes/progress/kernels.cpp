#include "recorder/probes/progress/kernels.h"

#include "recorder/probes/loading.h"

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

Kernels load_kernels() {
  probes::Module module(kCode);
  return {module.find("graphlint_count"), module.find("graphlint_step"), module.find("graphlint_enter"),
          module.find("graphlint_leave"), module.result()};
}

}  // namespace

Kernels kernels_of_current_context() { return probes::once_for_current_context(load_kernels); }

}  // namespace graphlint::recorder::progress
