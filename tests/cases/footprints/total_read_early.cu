// One branch adds up a total with atomics, while the other already divides by it.
// expect: missing-edge
// flags: --probe footprints
#include "branches.cuh"

struct Norm {
  int *values, *total;
};

__global__ void add_up(Norm norm) { atomicAdd(norm.total, norm.values[threadIdx.x]); }
__global__ void divide(Norm norm, int* out) {
  out[threadIdx.x] = 2 * kCount * norm.values[threadIdx.x] / (*norm.total | 1);
}

int main(int argc, char** argv) {
  const Norm norm{new_zeros(), new_zeros(1)};
  int* out = new_zeros();
  fill<<<1, kCount>>>(norm.values, 1);
  const Branches branches;
  add_up<<<1, kCount, 0, branches.side>>>(norm);
  if (!wants_bug(argc, argv)) branches.meet();
  divide<<<1, kCount, 0, branches.main>>>(norm, out);  // cause
  TRY(cudaGraphLaunch(branches.finish(), branches.main));
  return verdict(first_of(out) == 1);
}
