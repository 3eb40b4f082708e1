#include "recorder/cpu/processor.h"

// r10 and r11 carry no arguments, so a stub can pass its binding without knowing the function's signature.
asm(R"(
  .pushsection .text
  .p2align 4
  .globl graphlint_enter_binding, graphlint_observe_and_jump
  .hidden graphlint_enter_binding, graphlint_observe_and_jump
graphlint_enter_binding:
  movq graphlint_current_binding@gottpoff(%rip), %r10
  movq %r11, %fs:(%r10)
  movq (%r11), %r10
  jmp *(%r10)

  .p2align 4
graphlint_observe_and_jump:
  .cfi_startproc
  endbr64
  sub $120, %rsp
  .cfi_adjust_cfa_offset 120
  .set graphlint_saved, 0
  .irp name, rdi, rsi, rdx, rcx, r8, r9, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
  movq %\name, graphlint_saved(%rsp)
  .set graphlint_saved, graphlint_saved + 8
  .endr
  mov %r11, %rdi
  mov %rsp, %rsi
  mov 120(%rsp), %rdx
  call *8(%r11)
  .set graphlint_saved, 0
  .irp name, rdi, rsi, rdx, rcx, r8, r9, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
  movq graphlint_saved(%rsp), %\name
  .set graphlint_saved, graphlint_saved + 8
  .endr
  add $120, %rsp
  .cfi_adjust_cfa_offset -120
  jmp *%rax
  .cfi_endproc
  .popsection
)");

long graphlint_system_call(long number, long a, long b, long c, long d, long e, long f) {
  asm volatile("mov %4, %%r10\nmov %5, %%r8\nmov %6, %%r9\nsyscall"
               : "+a"(number)
               : "D"(a), "S"(b), "d"(c), "r"(d), "r"(e), "r"(f)
               : "rcx", "r8", "r9", "r10", "r11", "memory");
  return graphlint::recorder::with_errno(number);
}

namespace graphlint::recorder {

std::uintptr_t return_address_slot(_Unwind_Context* context, std::uintptr_t /*frame_begin*/) {
  return _Unwind_GetCFA(context) - sizeof(void*);
}

}  // namespace graphlint::recorder
