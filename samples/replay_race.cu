// A result is downloaded on a copy stream that does not wait for the replay that computes it.
// expect: replay-race
#include "sample.cuh"

__global__ void solve(int* solution) {
  for (int iteration = 0; iteration < 2000; ++iteration) __nanosleep(1000);
  solution[threadIdx.x] = 42;
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t compute = new_stream(), download = new_stream();
  int *solution = new_device_array(0), *result;
  cudaMallocHost(&result, kBytes);
  cudaEvent_t solved;
  cudaEventCreate(&solved);

  cudaStreamBeginCapture(compute, cudaStreamCaptureModeGlobal);
  solve<<<1, kCount, 0, compute>>>(solution);
  cudaGraphExec_t exec = end_capture_and_instantiate(compute);

  cudaGraphLaunch(exec, compute);
  cudaEventRecord(solved, compute);
  if (!bug) cudaStreamWaitEvent(download, solved);
  cudaMemcpyAsync(result, solution, kBytes, cudaMemcpyDeviceToHost, download);  // cause
  cudaDeviceSynchronize();
  return verdict(result[0] == 42);
}
