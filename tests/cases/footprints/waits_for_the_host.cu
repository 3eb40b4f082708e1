// Correct. A launch waits for a flag that the host sets only after the launch call has returned.
// flags: --probe footprints
#include "branches.cuh"

__global__ void await_host(const volatile int* flag, int* out) {
  while (*flag <= *out) {
  }
  ++*out;
}

int main() {
  int *flag, *out = new_zeros(1);
  TRY(cudaMallocHost(&flag, sizeof(int)));
  *flag = 0;
  cudaStream_t stream = new_stream();
  cudaGraphExec_t exec = graph_of(stream, [&] { await_host<<<1, 1, 0, stream>>>(flag, out); });
  for (int step = 1; step <= 4; ++step) {
    TRY(cudaGraphLaunch(exec, stream));
    *static_cast<volatile int*>(flag) = step;
    TRY(cudaStreamSynchronize(stream));
  }
  return verdict(first_of(out) == 4);
}
