// A graph's host node comes before the kernel, so its signal says nothing about the result.
// expect: replay-race
#include <atomic>

#include "../cuda/setup.cuh"

static std::atomic<bool> done;
static void signal_done(void*) { done = true; }

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream(), transfer = new_stream();
  int *result = new_array(0), *out = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    if (bug) TRY(cudaLaunchHostFunc(stream, signal_done, nullptr));
    linger<<<1, 1, 0, stream>>>();
    fill<<<1, kCount, 0, stream>>>(result, 5);
    if (!bug) TRY(cudaLaunchHostFunc(stream, signal_done, nullptr));
  }));
  TRY(cudaGraphLaunch(exec, stream));
  while (!done && first_error == cudaSuccess) {
  }
  TRY(cudaMemcpyAsync(out, result, kBytes, cudaMemcpyDeviceToDevice, transfer));  // cause
  return verdict(first_of(out) == 5);
}
