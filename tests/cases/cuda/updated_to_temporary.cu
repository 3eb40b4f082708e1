// A whole-graph update binds a new input, and the clean-up frees that one instead of the old one.
// expect: stale-address
// link: -O2
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *old_in = new_array(1), *new_in = new_array(2), *out = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(old_in, out); }));
  replay(exec, stream);

  cudaGraph_t next = capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(new_in, out); });
  cudaGraphExecUpdateResultInfo result;
  TRY(cudaGraphExecUpdate(exec, next, &result));
  TRY(cudaGraphDestroy(next));
  TRY(cudaFree(bug ? new_in : old_in));  // cause
  new_array(40);
  replay(exec, stream);
  return verdict(first_of(out) == 3);
}
