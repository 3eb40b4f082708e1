// What the parts of this adapter share about PyTorch's binaries, for which the recorder has no headers.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "recorder/core/symbols.h"

namespace graphlint::recorder::torch {

struct Device {
  std::int8_t type, index;
};
constexpr std::int8_t kCpu = 0, kCuda = 1;

struct Stream {
  Device device;
  std::int64_t id;
};

template <class T = const char*>
T field(const void* object, std::size_t offset) {
  T value;
  std::memcpy(&value, static_cast<const char*>(object) + offset, sizeof value);
  return value;
}

// In the main library or any that it needs. False if there is no such symbol.
template <class Pointer>
bool look_up(Pointer& pointer, const char* symbol) {
  pointer = reinterpret_cast<Pointer>(symbol_in("libtorch_cpu.so", symbol));
  return pointer != nullptr;
}

// The interposed functions must reach the real ones even where no log is kept.
inline void* real_function(std::atomic<void*>& cache, const char* library, const char* symbol) {
  void* known = cache.load(std::memory_order_relaxed);
  if (known == nullptr) known = next_symbol(symbol);
  if (known == nullptr) known = symbol_in(library, symbol);
  if (known != cache.load(std::memory_order_relaxed)) cache = known;
  return known;
}

}  // namespace graphlint::recorder::torch
