// A graph's last node tells the CPU that the result is ready, and only then is it fetched on another stream.
#include <atomic>

#include "../cuda/setup.cuh"

static std::atomic<bool> done;

int main() {
  cudaStream_t stream = new_stream(), transfer = new_stream();
  int *result = new_array(0), *out = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    slow_fill<<<1, kCount, 0, stream>>>(result, 5);
    TRY(cudaLaunchHostFunc(
        stream, [](void*) { done = true; }, nullptr));
  }));

  TRY(cudaGraphLaunch(exec, stream));
  while (!done && first_error == cudaSuccess) {
  }
  TRY(cudaMemcpyAsync(out, result, kBytes, cudaMemcpyDeviceToDevice, transfer));
  return verdict(first_of(out) == 5);
}
