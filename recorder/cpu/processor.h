// Everything that depends on the processor; x86_64.cpp implements it.
#pragma once

#include <elf.h>

#include <cstddef>
#include <cstdint>

#include "recorder/cpu/binding.h"

#define GRAPHLINT_STUB_COUNT 2048

// Assembly for an exported function that enters the binding at `place`.
#define GRAPHLINT_EXPORTED_STUB(symbol, place)                                                                       \
  ".pushsection .text\n.p2align 4\n.globl " symbol "\n.type " symbol ", @function\n" symbol ":\nendbr64\nlea " place \
  "(%rip), %r11\njmp graphlint_enter_binding\n.size " symbol ", .-" symbol "\n.popsection\n"

extern "C" {
extern graphlint::recorder::Binding graphlint_stub_bindings[GRAPHLINT_STUB_COUNT];

// Set by the stub that a hook was entered through. A hook reads it before it calls anything.
extern __thread graphlint::recorder::Binding* graphlint_current_binding;

// The hook of every binding that has an observer.
void graphlint_observe_and_jump();

// Like syscall(), for when that cannot be looked up yet.
long graphlint_system_call(long number, long a, long b, long c, long d, long e, long f);
}

namespace graphlint::recorder {

void* stub_address(std::size_t index);

// Where a call left its return address, given the caller's stack pointer as the unwinder reports it.
inline std::uintptr_t return_address_slot(std::uintptr_t stack_pointer) { return stack_pointer - sizeof(void*); }

inline bool is_import_relocation(std::uint32_t type) { return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT; }

// The versions under which glibc exports dlsym, newest first.
constexpr const char* kDlsymVersions[] = {"GLIBC_2.34", "GLIBC_2.2.5"};

// posix_spawn changed its behaviour, so glibc has it twice.
constexpr const char *kOldSpawnVersion = "GLIBC_2.2.5", *kSpawnVersion = "GLIBC_2.15";

constexpr std::uint16_t kElfMachine = EM_X86_64;

// Any function of up to ten integer arguments can be forwarded as one of exactly ten, since the caller cleans up.
using AnyArgument = std::uintptr_t;

}  // namespace graphlint::recorder
