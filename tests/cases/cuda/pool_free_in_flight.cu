// A buffer from a memory pool is handed back after the first replay, in stream order, and a second replay follows.
// expect: stale-address
// link: -O2
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  cudaMemPool_t pool;
  TRY(cudaMemPoolCreate(&pool, &properties));
  int *in, *other, *out = new_array(0);
  TRY(cudaMallocFromPoolAsync(&in, kBytes, pool, stream));
  fill<<<1, kCount, 0, stream>>>(in, 1);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(in, out); }));

  TRY(cudaGraphLaunch(exec, stream));
  if (bug) cudaFreeAsync(in, stream);  // cause
  TRY(cudaMallocFromPoolAsync(&other, kBytes, pool, stream));
  fill<<<1, kCount, 0, stream>>>(other, 40);
  TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(out) == 2);
}
