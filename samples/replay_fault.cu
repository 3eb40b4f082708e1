// A decoder is replayed once too often and fails an assertion, which CUDA reports from a later, innocent call.
// expect: replay-fault
#include <cassert>

#include "sample.cuh"

constexpr int kCacheSlots = 8;

__global__ void append_token(int* length, int* cache) {
  assert(*length < kCacheSlots);
  cache[(*length)++] = 1;
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *length = new_device_array(0), *cache = new_device_array(0);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  append_token<<<1, 1, 0, stream>>>(length, cache);
  cudaGraphExec_t exec = end_capture_and_instantiate(stream);

  const int tokens = bug ? kCacheSlots + 1 : kCacheSlots;
  for (int token = 0; token < tokens; ++token) cudaGraphLaunch(exec, stream);  // cause
  return verdict(first_of(length) == tokens);
}
