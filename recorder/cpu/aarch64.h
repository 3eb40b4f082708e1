// The part of processor.h that differs for 64-bit Arm. Instructions that are newer than Armv8.0 are written as the
// hints that older processors take them for.
#pragma once

#include <elf.h>

#include <cstdint>

// Assembly that enters the binding at `place`. It must fit in 16 bytes. The hint is `bti c`.
#define GRAPHLINT_STUB(place) "hint 34\nadrp x16, " place "\nadd x16, x16, :lo12:" place "\nb graphlint_enter_binding\n"

namespace graphlint::recorder {

constexpr std::uint16_t kElfMachine = EM_AARCH64;
constexpr std::uint32_t kCallImport = R_AARCH64_JUMP_SLOT, kAddressImport = R_AARCH64_GLOB_DAT;

constexpr const char *kFirstGlibcVersion = "GLIBC_2.17", *kSpawnVersion = kFirstGlibcVersion;

// With pointer authentication, a stored return address has a signature in its top bits. The hint is `xpaclri`.
inline std::uintptr_t without_signature(std::uintptr_t return_address) {
  asm("mov x30, %0\nhint 7\nmov %0, x30" : "+r"(return_address) : : "x30");
  return return_address;
}

}  // namespace graphlint::recorder
