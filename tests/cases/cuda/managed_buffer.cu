// A captured kernel reads managed memory that is freed.
// expect: stale-address
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in, *other, *out = new_array(0);
  // The neighbour keeps the pages mapped, so that the stale read is silent.
  for (int** buffer : {&in, &other}) TRY(cudaMallocManaged(buffer, kBytes));
  in[0] = 1;
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(in, out); }));

  if (bug) cudaFree(in);  // cause
  TRY(cudaMallocManaged(&other, kBytes));
  other[0] = 40;
  replay(exec, stream);
  return verdict(first_of(out) == 2);
}
