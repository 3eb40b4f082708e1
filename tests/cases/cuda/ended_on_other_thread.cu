// A worker ends the capture that the main thread began, which only relaxed mode allows.
// expect: abandoned-capture
#include <thread>

#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_array(1), *out = new_array(0);
  cudaGraph_t graph = nullptr;

  TRY(cudaStreamBeginCapture(stream, bug ? cudaStreamCaptureModeThreadLocal : cudaStreamCaptureModeRelaxed));  // cause
  add_one<<<1, kCount, 0, stream>>>(in, out);
  std::thread([&] { TRY(cudaStreamEndCapture(stream, &graph)); }).join();
  if (!graph) return verdict(false);
  replay(instantiate(graph), stream);
  return verdict(first_of(out) == 2);
}
