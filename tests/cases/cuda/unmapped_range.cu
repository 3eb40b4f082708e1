// A server unmaps its weights to sleep, and wakes up without mapping them again.
// expect: stale-address
// link: -lcuda
#include "virtual_range.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int* out = new_array(0);
  const VirtualRange weights;
  weights.map();
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(weights.data(), out); }));
  replay(exec, stream);

  TRY(cuMemUnmap(weights.base, weights.size));  // cause
  if (!bug) {
    weights.map();
    fill<<<1, kCount, 0, stream>>>(weights.data(), 7);
  }
  replay(exec, stream);
  return verdict(first_of(out) == 8);
}
