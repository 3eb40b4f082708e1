// The part of processor.h that differs for x86-64.
#pragma once

#include <elf.h>

#include <cstdint>

// Assembly that enters the binding at `place`. It must fit in 16 bytes.
#define GRAPHLINT_STUB(place) "endbr64\nlea " place "(%rip), %r11\njmp graphlint_enter_binding\n"

namespace graphlint::recorder {

constexpr std::uint16_t kElfMachine = EM_X86_64;
constexpr std::uint32_t kCallImport = R_X86_64_JUMP_SLOT, kAddressImport = R_X86_64_GLOB_DAT;

// posix_spawn changed its behaviour, so glibc has it twice.
constexpr const char *kFirstGlibcVersion = "GLIBC_2.2.5", *kSpawnVersion = "GLIBC_2.15";

inline std::uintptr_t without_signature(std::uintptr_t return_address) { return return_address; }

}  // namespace graphlint::recorder
