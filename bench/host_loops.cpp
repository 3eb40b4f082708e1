// The host calls that the recorder interposes, against the fake driver.
#include <array>
#include <cstdlib>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

#include "bench/loop_server.h"
#include "tests/recorder/program.h"

namespace {

// Blocks of up to 16 KiB, most of them small, which are replaced in turn.
class Heap {
 public:
  Heap() {
    std::mt19937 random(1);
    for (std::size_t& size : sizes_) size = 8 + random() % (16U << (random() % 11));
  }

  double round() {
    return microseconds_each(20'000, [this] {
      void*& block = blocks_[++step_ % blocks_.size()];
      std::free(block);
      block = std::malloc(sizes_[step_ % sizes_.size()]);
    });
  }

  void* take(std::size_t index) { return std::exchange(blocks_.at(index), nullptr); }

 private:
  std::array<std::size_t, 1 << 16> sizes_{};
  std::array<void*, 1024> blocks_{};
  std::size_t step_ = 0;
};

__attribute__((noinline)) void fail() { throw std::runtime_error("expected"); }

void throw_and_catch() {
  try {
    fail();
  } catch (const std::runtime_error&) {
    return;
  }
}

}  // namespace

int main() {
  static Heap heap;
  CUstream stream = new_stream();
  const CUdeviceptr buffer = new_buffer();
  CUgraphExec exec = capture_lookup(stream, buffer), uploads = nullptr;

  // Once a graph refers to blocks in the midst of the others, every free must be looked at.
  const auto watched_heap_round = [&] {
    if (uploads == nullptr) {
      uploads = capture(stream, [&] {
        for (std::size_t index = 0; index < 1024; index += 64) cuMemcpyHtoDAsync(buffer, heap.take(index), 8, stream);
      });
    }
    return heap.round();
  };
  const auto capture_100_nodes = [&] {
    cuGraphExecDestroy(capture(stream, [&] {
      for (int node = 0; node < 100; ++node) launch(stream, buffer);
    }));
  };
  serve({{"malloc", [] { return heap.round(); }},
         {"malloc_watched", watched_heap_round},
         {"throw", [] { return microseconds_each(1'000, throw_and_catch); }},
         {"fake_replay", [&] { return microseconds_each(5'000, [&] { cuGraphLaunch(exec, stream); }); }},
         {"fake_launch", [&] { return microseconds_each(5'000, [&] { launch(stream, buffer); }); }},
         {"fake_capture", [&] { return microseconds_each(20, capture_100_nodes); }}});
}
