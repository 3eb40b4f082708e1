// A captured download writes to pinned memory that is freed.
// expect: stale-host-address
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *data = new_array(3), *staging, *other;
  for (int** buffer : {&staging, &other}) TRY(cudaMallocHost(buffer, kBytes));
  cudaGraphExec_t exec = instantiate(
      capture(stream, [&] { TRY(cudaMemcpyAsync(staging, data, kBytes, cudaMemcpyDeviceToHost, stream)); }));

  if (bug) cudaFreeHost(staging);  // cause
  TRY(cudaMallocHost(&other, kBytes));
  other[0] = 40;
  replay(exec, stream);
  return verdict(other[0] == 40 && staging[0] == 3);
}
