// Everything that depends on the processor. Each has a header and a source file of its name in this folder.
#pragma once

#include <unwind.h>

#include <cstddef>
#include <cstdint>

#include "recorder/cpu/binding.h"

#ifdef __aarch64__
#include "recorder/cpu/aarch64.h"
#else
#include "recorder/cpu/x86_64.h"
#endif

#define GRAPHLINT_STUB_COUNT 2048

// Assembly for an exported function that enters the binding at `place`.
#define GRAPHLINT_EXPORTED_STUB(symbol, place)                                              \
  ".pushsection .text\n.p2align 4\n.globl " symbol "\n.type " symbol ", @function\n" symbol \
  ":\n" GRAPHLINT_STUB(place) ".size " symbol ", .-" symbol "\n.popsection\n"

extern "C" {
extern graphlint::recorder::Binding graphlint_stub_bindings[GRAPHLINT_STUB_COUNT];

// Set by the stub that a hook was entered through. A hook reads it before it calls anything.
extern __thread graphlint::recorder::Binding* graphlint_current_binding;

// The hook of every binding that has an observer. An observed call must end in a jump: dlsym finds its caller by the
// return address, and an extra frame makes every C++ throw slower.
void graphlint_observe_and_jump();

// Like syscall(), for when that cannot be looked up yet.
long graphlint_system_call(long number, long a, long b, long c, long d, long e, long f);
}

namespace graphlint::recorder {

void* stub_address(std::size_t index);

// Where the address that the unwinder has just returned to is stored. It lies in the frame that the unwinder has just
// left, which begins at `frame_begin`, or at 0 if that is not known.
std::uintptr_t return_address_slot(_Unwind_Context* context, std::uintptr_t frame_begin);

// The kernel's result as syscall() gives it.
long with_errno(long result);

inline bool is_import_relocation(std::uint32_t type) { return type == kCallImport || type == kAddressImport; }

// Any function of up to ten integer arguments can be forwarded as one of exactly ten, since the caller cleans up.
using AnyArgument = std::uintptr_t;

}  // namespace graphlint::recorder
