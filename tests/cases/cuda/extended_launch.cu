// A launch with attributes is given a configuration whose stream was never filled in.
// expect: escaped-work
// link: -O2
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_array(1), *out = new_array(0);
  cudaLaunchAttribute priority{};
  priority.id = cudaLaunchAttributePriority;
  cudaLaunchConfig_t config{dim3(1), dim3(kCount), 0, nullptr, &priority, 1};
  if (!bug) config.stream = stream;

  cudaGraph_t graph = nullptr;
  TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  fill<<<1, kCount, 0, stream>>>(in, 5);
  TRY(cudaLaunchKernelEx(&config, add_one, in, out));  // cause
  TRY(cudaStreamEndCapture(stream, &graph));
  replay(instantiate(graph), stream);
  return verdict(first_of(out) == 6);
}
