// Each replay publishes the step number of its capture, so the second one waits for a ticket that never comes.
// expect: replay-hang
// flags: --probe progress --timeout 12
#include "sample.cuh"

__global__ void advance(int* step) { ++*step; }
__global__ void publish(int* ticket, int step) { *ticket = step; }
__global__ void publish(int* ticket, const int* step) { *ticket = *step; }

// It gives up after about 20 seconds, so that the sample ends by itself.
__global__ void wait_for(const volatile int* ticket, const int* step) {
  for (long long start = clock64(); *ticket != *step && clock64() - start < 40'000'000'000;) {
  }
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *step = new_device_array(0), *ticket = new_device_array(0);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  advance<<<1, 1, 0, stream>>>(step);
  if (bug)
    publish<<<1, 1, 0, stream>>>(ticket, 1);
  else
    publish<<<1, 1, 0, stream>>>(ticket, step);
  wait_for<<<1, 1, 0, stream>>>(ticket, step);  // cause
  cudaGraphExec_t exec = end_capture_and_instantiate(stream);

  for (int replay = 0; replay < 2; ++replay) cudaGraphLaunch(exec, stream);
  return verdict(first_of(ticket) == 2);
}
