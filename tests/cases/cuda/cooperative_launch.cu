// A captured cooperative kernel loses the buffer through which its blocks talk.
// expect: stale-address
#include <cooperative_groups.h>

#include "setup.cuh"

__global__ void exchange(int* mailbox, int* out) {
  mailbox[blockIdx.x] = 10 + blockIdx.x;
  cooperative_groups::this_grid().sync();
  out[blockIdx.x] = mailbox[1 - blockIdx.x];
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *mailbox = new_array(0), *out = new_array(0);
  void* arguments[] = {&mailbox, &out};
  cudaGraphExec_t exec = instantiate(
      capture(stream, [&] { TRY(cudaLaunchCooperativeKernel(exchange, dim3(2), dim3(1), arguments, 0, stream)); }));

  if (bug) cudaFree(mailbox);  // cause
  int* other = new_array(40);
  replay(exec, stream);
  return verdict(first_of(out) == 11 && first_of(other) == 40);
}
