// Two branches run a helper whose scratch space is one __device__ array. No argument shows it.
// expect: missing-edge
// flags: --probe footprints
#include "branches.cuh"

__device__ int scratch[kCount];

__global__ void reverse(const int* in, int* out) {
  scratch[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = scratch[kCount - 1 - threadIdx.x];
}

int main(int argc, char** argv) {
  int *keys = new_zeros(), *values = new_zeros(), *new_keys = new_zeros(), *new_values = new_zeros();
  fill<<<1, kCount>>>(values, 7);
  const Branches branches;
  reverse<<<1, kCount, 0, branches.side>>>(keys, new_keys);
  if (!wants_bug(argc, argv)) branches.meet();
  reverse<<<1, kCount, 0, branches.main>>>(values, new_values);  // cause
  TRY(cudaGraphLaunch(branches.finish(), branches.main));
  return verdict(first_of(new_keys) == 0 && first_of(new_values) == 7);
}
