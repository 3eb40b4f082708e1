// A total is cleared on a side stream that never joined the capture, so it is cleared once and not in each replay.
// expect: escaped-work
#include "sample.cuh"

__global__ void sum(const int* values, int* total) { atomicAdd(total, values[threadIdx.x]); }

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream(), side = new_stream();
  int *values = new_device_array(1), *total = new_device_array(0);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(total, 0, sizeof(int), bug ? side : stream);  // cause
  sum<<<1, kCount, 0, stream>>>(values, total);
  cudaGraphExec_t exec = end_capture_and_instantiate(stream);

  for (int step = 0; step < 3; ++step) cudaGraphLaunch(exec, stream);
  return verdict(first_of(total) == kCount);
}
