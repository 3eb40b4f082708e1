// An arena hands a block to a new owner while a graph still reads it. CUDA sees no free; the header reports it.
// expect: stale-address
#include <vector>

#include "../include/graphlint/graphlint.h"
#include "sample.cuh"

class Arena {
 public:
  Arena() {
    constexpr int kBlocks = 8;
    int* memory;
    cudaMalloc(&memory, kBlocks * kStride * sizeof(int));
    for (int block = 0; block < kBlocks; ++block) unused_.push_back(memory + block * kStride);
  }

  int* allocate(const char* name) {
    int* block = unused_.back();
    unused_.pop_back();
    graphlint_block_allocated(block, kBytes, GRAPHLINT_DEFAULT_POOL);
    graphlint_name_buffer(block, name);
    return block;
  }

  void release(int* block) {
    graphlint_block_released(block);
    unused_.push_back(block);
  }

 private:
  static constexpr int kStride = 1024;
  std::vector<int*> unused_;
};

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  Arena arena;
  int *weights = arena.allocate("weights"), *out = arena.allocate("out");
  fill<<<1, kCount, 0, stream>>>(weights, 3);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  twice<<<1, kCount, 0, stream>>>(weights, out);
  cudaGraphExec_t exec = end_capture_and_instantiate(stream);
  graphlint_name_graph(exec, "step");

  if (bug) arena.release(weights);  // cause
  fill<<<1, kCount, 0, stream>>>(arena.allocate("scratch"), 40);
  cudaGraphLaunch(exec, stream);
  return verdict(first_of(out) == 6);
}
