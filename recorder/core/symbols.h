// Symbol lookups that bypass the recorder's own dlsym.
#pragma once

#include <cstdint>

#include "recorder/core/addresses.h"

namespace graphlint::recorder {

using Dlsym = void* (*)(void* handle, const char* name);
Dlsym libc_dlsym();

void* global_symbol(const char* name);

// Among an open library and its dependencies.
void* symbol_from(void* handle, const char* name);

// The definition that the program would get without the recorder, among the globally visible libraries.
void* next_symbol(const char* name);

// Also finds libraries opened with RTLD_LOCAL, as Python opens them. Never loads one. Null names the program.
void* symbol_in(const char* library, const char* name);

// Like global_symbol, but looks past the stand-in that a position-dependent program has for a function whose address it
// takes.
void* global_definition(const char* name);

AddressRange extent_of(const void* symbol);
bool in_same_object(const void* first, const void* second);
bool is_recorder_code(std::uintptr_t address);

// As the loader was given it.
const char* recorder_path();

}  // namespace graphlint::recorder
