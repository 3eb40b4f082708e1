// Correct. Two branches and an eager kernel add to one histogram at the same time, all with atomics.
// flags: --probe footprints
#include "branches.cuh"

__global__ void count(int* bins, int stride) { atomicAdd(bins + threadIdx.x * stride % 64, 1); }

int main() {
  int* bins = new_zeros(64);
  cudaStream_t eager = new_stream();
  const Branches branches;
  count<<<1, kCount, 0, branches.side>>>(bins, 1);
  count<<<1, kCount, 0, branches.main>>>(bins, 3);
  TRY(cudaGraphLaunch(branches.finish(), branches.main));
  count<<<1, kCount, 0, eager>>>(bins, 5);
  return verdict(first_of(bins) == 3 * kCount / 64);
}
