// A plain cudaMemcpy, which uses the legacy default stream, is left in code that is now captured.
// expect: legacy-stream-dependency
#include "sample.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  int *state = new_device_array(1), *checkpoint = new_device_array(0);
  cudaStream_t stream;
  cudaStreamCreate(&stream);  // a blocking stream: the legacy stream waits for it

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  twice<<<1, kCount, 0, stream>>>(state, state);
  if (bug)
    cudaMemcpy(checkpoint, state, kBytes, cudaMemcpyDeviceToDevice);  // cause
  else
    cudaMemcpyAsync(checkpoint, state, kBytes, cudaMemcpyDeviceToDevice, stream);
  cudaGraphExec_t exec = end_capture_and_instantiate(stream);

  cudaGraphLaunch(exec, stream);
  return verdict(first_of(checkpoint) == 2);
}
