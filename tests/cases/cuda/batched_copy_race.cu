// The last copy of a batch overwrites the input of a replay that is still pending.
// expect: replay-race
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream(), loader = new_stream();
  int *in = new_array(1), *out = new_array(0), *next = new_array(2), *archive = new_array(0), *delay = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    slow_fill<<<1, kCount, 0, stream>>>(delay, 0);
    TRY(cudaMemcpyAsync(out, in, kBytes, cudaMemcpyDeviceToDevice, stream));
  }));

  void* const targets[] = {archive, in};
  const void* const sources[] = {next, next};
  const size_t sizes[] = {kBytes, kBytes};
  cudaMemcpyAttributes attributes{};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  size_t first_copy = 0;
  TRY(cudaGraphLaunch(exec, stream));
  if (!bug) run_after(loader, stream);
  TRY(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &attributes, &first_copy, 1, loader));  // cause
  return verdict(first_of(out) == 1 && first_of(in) == 2);
}
