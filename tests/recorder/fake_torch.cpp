// Stands for libtorch_cuda.so, with the names and the layout of its pinned allocator. It is no evidence about PyTorch.
#include <array>
#include <cstdint>
#include <functional>
#include <utility>

#include "tests/recorder/program.h"

namespace c10 {
struct Device {
  std::int8_t type, index;
};
struct Stream {
  Device device;
  std::int64_t id;
};
[[gnu::weak]] void reportMemoryUsageToProfiler(void* block, long size, std::size_t allocated, std::size_t reserved,
                                               Device device);
}  // namespace c10

namespace {

using Filter = std::function<bool(c10::Stream)>;

struct DataPtr {
  void* data;
  void (*deleter)(void*);
  void* context;
};

std::int64_t current_stream = 0;

struct PinnedAllocator {
  virtual ~PinnedAllocator() = default;

  virtual DataPtr allocate(std::size_t size) {
    if (filter) filter({{1, 0}, current_stream});
    void* block = &memory.at(used += size);
    return {block, [](void* /*context*/) {}, block};
  }

#ifdef HAS_PINNED_POOLS
  virtual void begin_allocate_to_pool(std::pair<unsigned long long, unsigned long long> /*id*/, Filter chosen) {
    filter = std::move(chosen);
  }
#endif

  std::array<char, 1024> memory{};
  std::size_t used = 0;
  Filter filter;
};

// Keeps the compiler from calling the methods directly.
PinnedAllocator* volatile pinned = new PinnedAllocator;

}  // namespace

namespace at::cuda {
void* getCachingHostAllocator() { return pinned; }
}  // namespace at::cuda

// One device block, then a pinned one before a capture, in it, and on another stream meanwhile.
extern "C" void run_plugin() {
  CUstream stream = new_stream();
  c10::reportMemoryUsageToProfiler(&current_stream, 8, 0, 0, {1, 0});
  pinned->allocate(16);
#ifdef HAS_PINNED_POOLS
  pinned->begin_allocate_to_pool({1, 0}, [](c10::Stream asked) { return asked.id == 7; });
#endif
  capture(stream, [] {
    for (const std::int64_t id : {7, 8}) {
      current_stream = id;
      pinned->allocate(16);
    }
  });
}
