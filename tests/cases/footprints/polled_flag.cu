// Correct. No edge orders the branches: one raises a flag when its data is ready, and the other polls for that.
// flags: --probe footprints
#include "branches.cuh"

__global__ void raise_flag(int* flag) { *flag = 1; }
__global__ void await_flag(int* flag) {
  while (*static_cast<volatile int*>(flag) == 0) {
  }
  *flag = 0;
}

int main() {
  int *data = new_zeros(), *flag = new_zeros(1), *out = new_zeros();
  const Branches branches;
  fill<<<1, kCount, 0, branches.side>>>(data, 4);
  raise_flag<<<1, 1, 0, branches.side>>>(flag);
  await_flag<<<1, 1, 0, branches.main>>>(flag);
  add_one<<<1, kCount, 0, branches.main>>>(data, out);
  cudaGraphExec_t exec = branches.finish();
  for (int launch = 0; launch < 3; ++launch) TRY(cudaGraphLaunch(exec, branches.main));
  return verdict(first_of(out) == 5);
}
