// Three branches run the same kernel side by side, and one of them follows a bad index.
// expect: replay-fault
// flags: --probe progress
#include "../cuda/setup.cuh"

__global__ void gather(const int* table, const int* index, int* out) {
  for (long long start = clock64(); clock64() - start < 2'000'000;) {
  }
  out[threadIdx.x] = table[4096L * index[threadIdx.x]];
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream(), second = new_stream(), third = new_stream();
  int *table = new_array(7), *good = new_array(0), *doubtful = new_array(bug ? 1 << 30 : 0);
  int *queries = new_array(0), *keys = new_array(0), *values = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    run_after(second, stream);
    run_after(third, stream);
    gather<<<1, kCount, 0, stream>>>(table, good, queries);
    gather<<<1, kCount, 0, second>>>(table, doubtful, keys);  // cause
    gather<<<1, kCount, 0, third>>>(table, good, values);
    run_after(stream, second);
    run_after(stream, third);
  }));
  TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(keys) == 7);
}
