// A fast path turns a kernel into a memset. An update cannot change a node's type, and nobody checks its result.
// expect: update-rejected
#include "sample.cuh"

static cudaGraph_t capture_reset(cudaStream_t stream, int* data, int value) {
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  if (value == 0)
    cudaMemsetAsync(data, 0, kBytes, stream);
  else
    fill<<<1, kCount, 0, stream>>>(data, value);
  cudaGraph_t graph;
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int* data = new_device_array(1);
  cudaGraphExec_t exec;
  cudaGraphInstantiate(&exec, capture_reset(stream, data, 5));
  cudaGraphLaunch(exec, stream);

  cudaGraph_t to_zero = capture_reset(stream, data, 0);
  cudaGraphExecUpdateResultInfo result;
  cudaGraphExecUpdate(exec, to_zero, &result);  // cause
  if (!bug && result.result != cudaGraphExecUpdateSuccess) {
    cudaGetLastError();  // handled here
    cudaGraphExecDestroy(exec);
    cudaGraphInstantiate(&exec, to_zero);
  }
  cudaGraphLaunch(exec, stream);
  return verdict(first_of(data) == 0);
}
