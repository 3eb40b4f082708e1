// A peer copy, here within one device, fetches a replay's output without waiting for it.
// expect: replay-race
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream(), transfer = new_stream();
  int *result = new_array(0), *out = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { slow_fill<<<1, kCount, 0, stream>>>(result, 5); }));

  TRY(cudaGraphLaunch(exec, stream));
  if (!bug) run_after(transfer, stream);
  TRY(cudaMemcpyPeerAsync(out, 0, result, 0, kBytes, transfer));  // cause
  return verdict(first_of(out) == 5);
}
