// Correct. A cooperative kernel takes as many blocks as fit, in a graph and outside. Patched, it may need more room.
// flags: --probe footprints
#include "branches.cuh"

#include <cooperative_groups.h>

__global__ void count_blocks(int* counts) {
  if (threadIdx.x == 0) atomicAdd(counts, 1);
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0 && threadIdx.x == 0) counts[1] = counts[0];
}

int main() {
  int processors = 0, each = 0, *counts = new_zeros(2);
  TRY(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, count_blocks, 256, 0));
  cudaStream_t stream = new_stream();
  void* arguments[] = {&counts};
  const auto launch = [&] {
    TRY(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(count_blocks), processors * each, 256, arguments, 0,
                                    stream));
  };
  cudaGraphExec_t exec = graph_of(stream, launch);
  for (int step = 0; step < 2; ++step) {
    TRY(cudaGraphLaunch(exec, stream));
    launch();
  }
  return verdict(first_of(counts + 1) == 4 * processors * each);
}
