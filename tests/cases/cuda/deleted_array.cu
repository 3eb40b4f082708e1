// A captured copy reads the middle of an array that is deleted.
// expect: stale-host-address
// link: -O2
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *out = new_array(0), *samples = new int[4 * kCount]();
  samples[2 * kCount] = 7;
  cudaGraphExec_t exec = instantiate(capture(
      stream, [&] { TRY(cudaMemcpyAsync(out, samples + 2 * kCount, kBytes, cudaMemcpyHostToDevice, stream)); }));

  if (bug) delete[] samples;  // cause
  replay(exec, stream);
  return verdict(first_of(out) == 7);
}
