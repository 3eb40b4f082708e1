// A side stream saves a snapshot while the main stream computes, and the capture ends without waiting for it.
// expect: unjoined-stream
#include "sample.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream(), saver = new_stream();
  int *state = new_device_array(0), *next = new_device_array(0), *snapshot = new_device_array(0);
  cudaEvent_t ready, saved;
  cudaEventCreate(&ready);
  cudaEventCreate(&saved);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  fill<<<1, kCount, 0, stream>>>(state, 3);
  cudaEventRecord(ready, stream);
  cudaStreamWaitEvent(saver, ready);  // cause
  cudaMemcpyAsync(snapshot, state, kBytes, cudaMemcpyDeviceToDevice, saver);
  twice<<<1, kCount, 0, stream>>>(state, next);
  if (!bug) {
    cudaEventRecord(saved, saver);
    cudaStreamWaitEvent(stream, saved);
  }
  cudaGraphExec_t exec = end_capture_and_instantiate(stream);

  cudaGraphLaunch(exec, stream);
  return verdict(first_of(snapshot) == 3 && first_of(next) == 6);
}
