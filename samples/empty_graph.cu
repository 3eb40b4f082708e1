// A function's stream argument is optional, and leaving it out sends the whole step past the capture.
// expect: empty-graph
#include "sample.cuh"

static void step(int* state, int* scratch, cudaStream_t stream = nullptr) {
  twice<<<1, kCount, 0, stream>>>(state, scratch);
  cudaMemcpyAsync(state, scratch, kBytes, cudaMemcpyDeviceToDevice, stream);
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *state = new_device_array(1), *scratch = new_device_array(0);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);  // cause
  if (bug)
    step(state, scratch);
  else
    step(state, scratch, stream);
  cudaGraphExec_t exec = end_capture_and_instantiate(stream);

  for (int i = 0; i < 4; ++i) cudaGraphLaunch(exec, stream);
  return verdict(first_of(state) == 16);
}
