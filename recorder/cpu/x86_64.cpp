#include "recorder/cpu/processor.h"

#include <cerrno>

#define GRAPHLINT_QUOTE(text) #text
#define GRAPHLINT_NUMBER(macro) GRAPHLINT_QUOTE(macro)

using graphlint::recorder::Binding;
static_assert(sizeof(Binding) == 64 && offsetof(Binding, hook) == 0 && offsetof(Binding, observer) == 8);

extern "C" {
constinit Binding graphlint_stub_bindings[GRAPHLINT_STUB_COUNT];
__thread Binding* graphlint_current_binding = nullptr;
void graphlint_stubs();
}

// r10 and r11 carry no arguments, so a stub can pass its binding without knowing the function's signature.
// An observed call must end in a jump: dlsym finds its caller by the return address, and an extra frame makes
// every C++ throw slower.
asm(R"(
  .pushsection .text
  .p2align 4
  .globl graphlint_stubs, graphlint_enter_binding, graphlint_observe_and_jump
  .hidden graphlint_stubs, graphlint_enter_binding, graphlint_observe_and_jump
graphlint_stubs:
  .set graphlint_stub_index, 0
  .rept )" GRAPHLINT_NUMBER(GRAPHLINT_STUB_COUNT) R"(
  endbr64
  lea graphlint_stub_bindings + 64 * graphlint_stub_index(%rip), %r11
  jmp graphlint_enter_binding
  .p2align 4
  .set graphlint_stub_index, graphlint_stub_index + 1
  .endr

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
  constexpr long kLastError = 4095;
  asm volatile("mov %4, %%r10\nmov %5, %%r8\nmov %6, %%r9\nsyscall"
               : "+a"(number)
               : "D"(a), "S"(b), "d"(c), "r"(d), "r"(e), "r"(f)
               : "rcx", "r8", "r9", "r10", "r11", "memory");
  if (number >= 0 || number < -kLastError) return number;
  errno = static_cast<int>(-number);
  return -1;
}

namespace graphlint::recorder {

void* stub_address(std::size_t index) {
  constexpr std::size_t kStubBytes = 16;
  return reinterpret_cast<char*>(graphlint_stubs) + index * kStubBytes;
}

}  // namespace graphlint::recorder
