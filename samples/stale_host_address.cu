// A vector grows and moves its elements, while a captured copy goes on reading their old place.
// expect: stale-host-address
#include <vector>

#include "sample.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_device_array(0), *out = new_device_array(0);
  std::vector<int> tokens(kCount, 1);
  if (!bug) tokens.reserve(2 * kCount);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(in, tokens.data(), kBytes, cudaMemcpyHostToDevice, stream);
  twice<<<1, kCount, 0, stream>>>(in, out);
  cudaGraphExec_t exec = end_capture_and_instantiate(stream);

  tokens.resize(2 * kCount);  // cause
  tokens[0] = 21;
  cudaGraphLaunch(exec, stream);
  return verdict(first_of(out) == 42);
}
