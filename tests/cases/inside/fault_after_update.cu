// An update gives one of two parallel nodes a bad index.
// expect: replay-fault
// flags: --probe progress
// says: launch 2
#include "gather.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream(), side = new_stream();
  int *table = new_array(7), *good = new_array(0), *doubtful = new_array(bug ? kBadIndex : 0);
  int *keys = new_array(0), *values = new_array(0);
  const auto step = [&](const int* index) {
    return capture(stream, [&] {
      run_after(side, stream);
      gather<<<1, kCount, 0, stream>>>(table, good, keys);
      gather<<<1, kCount, 0, side>>>(table, index, values);  // cause
      run_after(stream, side);
    });
  };
  cudaGraphExec_t exec = instantiate(step(good));
  replay(exec, stream);
  cudaGraphExecUpdateResultInfo info;
  TRY(cudaGraphExecUpdate(exec, step(doubtful), &info));
  replay(exec, stream);
  return verdict(first_of(values) == 7);
}
