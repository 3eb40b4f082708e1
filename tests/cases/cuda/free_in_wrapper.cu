// Every free goes through one thin wrapper, so the line to fix is its caller's.
// expect: stale-address
#include "setup.cuh"

static void device_free(void* memory) { TRY(cudaFree(memory)); }

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_array(1), *out = new_array(0), *unused = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(in, out); }));

  device_free(unused);
  if (bug) device_free(in);  // cause
  new_array(40);
  replay(exec, stream);
  return verdict(first_of(out) == 2);
}
