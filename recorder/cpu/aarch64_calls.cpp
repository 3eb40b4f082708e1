#include "recorder/cpu/processor.h"

// x9, x16 and x17 carry no arguments, so a stub can pass its binding without knowing the function's signature. x8
// does: it is the place for a result. Guarded code accepts a jump to a function only through x16 or x17.
asm(R"(
  .pushsection .text
  .p2align 4
  .globl graphlint_enter_binding, graphlint_observe_and_jump
  .hidden graphlint_enter_binding, graphlint_observe_and_jump
graphlint_enter_binding:
  adrp x9, :gottprel:graphlint_current_binding
  ldr x9, [x9, :gottprel_lo12:graphlint_current_binding]
  mrs x17, tpidr_el0
  str x16, [x17, x9]
  ldr x17, [x16]
  ldr x17, [x17]
  br x17

  .p2align 4
graphlint_observe_and_jump:
  .cfi_startproc
  hint 34
  stp x29, x30, [sp, -224]!
  .cfi_def_cfa_offset 224
  .cfi_offset x29, -224
  .cfi_offset x30, -216
  mov x29, sp
  .macro graphlint_move_arguments one, pair
  \pair x0, x1, [sp, 16]
  \pair x2, x3, [sp, 32]
  \pair x4, x5, [sp, 48]
  \pair x6, x7, [sp, 64]
  \one x8, [sp, 80]
  \pair q0, q1, [sp, 96]
  \pair q2, q3, [sp, 128]
  \pair q4, q5, [sp, 160]
  \pair q6, q7, [sp, 192]
  .endm
  graphlint_move_arguments str, stp
  mov x0, x16
  add x1, sp, 16
  mov x2, x30
  ldr x17, [x16, 8]
  blr x17
  mov x17, x0
  graphlint_move_arguments ldr, ldp
  ldp x29, x30, [sp], 224
  .cfi_restore x29
  .cfi_restore x30
  .cfi_def_cfa_offset 0
  br x17
  .cfi_endproc
  .popsection
)");

long graphlint_system_call(long number, long a, long b, long c, long d, long e, long f) {
  long result = 0;
  asm volatile("mov x8, %1\nmov x0, %2\nmov x1, %3\nmov x2, %4\nmov x3, %5\nmov x4, %6\nmov x5, %7\nsvc 0\nmov %0, x0"
               : "=r"(result)
               : "r"(number), "r"(a), "r"(b), "r"(c), "r"(d), "r"(e), "r"(f)
               : "x0", "x1", "x2", "x3", "x4", "x5", "x8", "memory");
  return graphlint::recorder::with_errno(result);
}

namespace graphlint::recorder {

// A function saves its link register wherever it likes, and the unwinder has no call that tells where. But libgcc's
// context begins with the place of each register. If that is not in the frame, as in another unwinder's context, the
// frame's last word stands in: its users compare a slot's content before they rely on it.
std::uintptr_t return_address_slot(_Unwind_Context* context, std::uintptr_t frame_begin) {
  constexpr std::size_t kLinkRegister = 30;
  const std::uintptr_t slot = reinterpret_cast<const std::uintptr_t*>(context)[kLinkRegister];
  const std::uintptr_t last_word = _Unwind_GetCFA(context) - sizeof(void*);
  return frame_begin != 0 && slot >= frame_begin && slot <= last_word ? slot : last_word;
}

}  // namespace graphlint::recorder
