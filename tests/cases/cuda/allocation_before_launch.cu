// Eager work uses a graph's allocation before the graph has run.
// expect: graph-allocation-order
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *result, *out = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    TRY(cudaMallocAsync(&result, kBytes, stream));
    fill<<<1, kCount, 0, stream>>>(result, 1);
  }));

  if (!bug) TRY(cudaGraphLaunch(exec, stream));
  add_one<<<1, kCount, 0, stream>>>(result, out);  // cause
  if (bug) TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(out) == 2);
}
