// Symbol lookups that bypass the recorder's own dlsym.
#pragma once

#include <atomic>
#include <cstdint>

#include "recorder/native_stack.h"

namespace graphlint::recorder {

void* global_symbol(const char* name);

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

// A value computed on first use. Unlike a function's static, no thread waits for another, which might hold the
// dynamic loader's lock that the computation needs.
template <class Value>
class Lookup {
 public:
  template <class Find>
  const Value& get(Find find) {
    const Value* known = value_.load(std::memory_order_acquire);
    return known != nullptr ? *known : compute(find);
  }

 private:
  template <class Find>
  [[gnu::cold, gnu::noinline]] const Value& compute(Find find) {
    const Value* known = nullptr;
    const auto* found = new Value(find());
    if (value_.compare_exchange_strong(known, found)) return *found;
    delete found;
    return *known;
  }

  std::atomic<const Value*> value_ = nullptr;
};

}  // namespace graphlint::recorder
