// What the processors have in common.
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

asm(R"(
  .pushsection .text
  .p2align 4
  .globl graphlint_stubs
  .hidden graphlint_stubs
graphlint_stubs:
  .set graphlint_stub_index, 0
  .rept )" GRAPHLINT_NUMBER(GRAPHLINT_STUB_COUNT) "\n" GRAPHLINT_STUB(
    "graphlint_stub_bindings + 64 * graphlint_stub_index") R"(
  .p2align 4
  .set graphlint_stub_index, graphlint_stub_index + 1
  .endr
  .popsection
)");

namespace graphlint::recorder {

void* stub_address(std::size_t index) {
  constexpr std::size_t kStubBytes = 16;
  return reinterpret_cast<char*>(graphlint_stubs) + index * kStubBytes;
}

long with_errno(long result) {
  constexpr long kLastError = 4095;
  if (result >= 0 || result < -kLastError) return result;
  errno = static_cast<int>(-result);
  return -1;
}

}  // namespace graphlint::recorder
