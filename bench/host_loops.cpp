// The host calls that the recorder interposes, against the fake driver. Prints "name microseconds" lines.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

#include "tests/recorder/program.h"

namespace {

template <class Step>
void report(const char* name, int steps, Step step) {
  std::array<double, 15> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    for (int index = 0; index < steps; ++index) step(static_cast<std::size_t>(index));
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / steps;
  }
  std::ranges::sort(times);
  std::printf("%s %f\n", name, times[times.size() / 2]);
}

__attribute__((noinline)) void fail() { throw std::runtime_error("expected"); }

}  // namespace

int main() {
  constexpr std::size_t kLive = 1024, kSizes = 1 << 16;
  std::mt19937 random(1);
  std::vector<std::size_t> sizes(kSizes);
  for (std::size_t& size : sizes) size = 8 + random() % (16U << (random() % 11));  // up to 16 KiB, most of them small
  std::array<void*, kLive> blocks{};
  const auto replace_block = [&](std::size_t index) {
    std::free(blocks[index % kLive]);
    blocks[index % kLive] = std::malloc(sizes[index % kSizes]);
  };

  CUstream stream = new_stream();
  const CUdeviceptr buffer = new_buffer();
  CUgraphExec exec = capture_lookup(stream, buffer);
  report("malloc", 200'000, replace_block);
  report("throw", 5'000, [](std::size_t /*index*/) {
    try {
      fail();
    } catch (const std::runtime_error&) {
      return;
    }
  });

  // Now a graph refers to a heap block in the midst of the others, so every free must be looked at.
  void* source = std::exchange(blocks[kLive / 2], nullptr);
  capture(stream, [&] { cuMemcpyHtoDAsync(buffer, source, 8, stream); });
  report("malloc_watched", 200'000, replace_block);
  report("fake_replay", 20'000, [&](std::size_t /*index*/) { cuGraphLaunch(exec, stream); });
  report("fake_launch", 20'000, [&](std::size_t /*index*/) { launch(stream, buffer); });
}
