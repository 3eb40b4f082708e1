// The fourth of six queued launches follows a bad index, and the executable is destroyed before anyone waits.
// expect: replay-fault
// flags: --probe progress
// says: launch 4; last written by fill
#include "gather.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *table = new_array(7), *index = new_array(0), *out = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    add_one<<<1, kCount, 0, stream>>>(table, table);
    gather<<<1, kCount, 0, stream>>>(table, index, out);  // cause
    add_one<<<1, kCount, 0, stream>>>(out, out);
  }));
  linger<<<1, 1, 0, stream>>>();
  for (int step = 1; step <= 6; ++step) {
    fill<<<1, kCount, 0, stream>>>(index, bug && step == 4 ? kBadIndex : 0);
    TRY(cudaGraphLaunch(exec, stream));
  }
  TRY(cudaGraphExecDestroy(exec));
  return verdict(first_of(out) == 14);
}
