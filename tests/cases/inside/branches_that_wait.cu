// Correct. Each of two parallel nodes waits for the other's flag, so they cannot take turns.
// flags: --probe progress --timeout 40
#include "../cuda/setup.cuh"

__global__ void meet(volatile int* mine, const volatile int* theirs) {
  const int round = *mine + 1;
  *mine = round;
  __threadfence();
  while (*theirs < round) {
  }
}

int main() {
  cudaStream_t stream = new_stream(), side = new_stream();
  int *left = new_array(0), *right = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    run_after(side, stream);
    meet<<<1, 1, 0, stream>>>(left, right);
    meet<<<1, 1, 0, side>>>(right, left);
    run_after(stream, side);
  }));
  for (int step = 0; step < 200; ++step) TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(left) == 200);
}
