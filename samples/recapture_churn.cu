// Each step instantiates a new graph only to change one number, where an update would do.
// note: recapture-churn
#include "sample.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *rate = new_device_array(0), *out = new_device_array(0);

  cudaGraphExec_t exec = nullptr;
  for (int step = 1; step <= 100; ++step) {
    cudaGraph_t graph;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    fill<<<1, kCount, 0, stream>>>(rate, step);
    twice<<<1, kCount, 0, stream>>>(rate, out);
    cudaStreamEndCapture(stream, &graph);

    if (exec && !bug) {
      cudaGraphExecUpdateResultInfo result;
      cudaGraphExecUpdate(exec, graph, &result);
    } else {
      if (exec) cudaGraphExecDestroy(exec);
      cudaGraphInstantiate(&exec, graph);  // cause
    }
    cudaGraphDestroy(graph);
    cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
  }
  return verdict(first_of(out) == 200);
}
