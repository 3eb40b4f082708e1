// Only a cudaFree stands between a writer and a replay, and for stream-ordered memory it does not wait.
// expect: replay-race
#include "../cuda/setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream(), loader = new_stream();
  int *in = new_array(1), *out = new_array(0), *scratch;
  TRY(cudaMallocAsync(&scratch, kBytes, stream));
  TRY(cudaStreamSynchronize(stream));
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(in, out); }));

  linger<<<1, 1, 0, loader>>>();
  fill<<<1, kCount, 0, loader>>>(in, 5);  // cause
  TRY(cudaFree(scratch));
  if (!bug) run_after(stream, loader);
  TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(out) == 6);
}
