// Double buffering switches a copy's source in the graph, which the executable graph made from it never sees.
// expect: update-not-applied
#include "sample.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *front = new_device_array(1), *back = new_device_array(2), *screen = new_device_array(0);

  cudaGraph_t graph;
  cudaGraphNode_t copy;
  cudaGraphExec_t exec;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, screen, front, kBytes, cudaMemcpyDeviceToDevice);
  cudaGraphInstantiate(&exec, graph);
  cudaGraphLaunch(exec, stream);

  cudaGraphMemcpyNodeSetParams1D(copy, screen, back, kBytes, cudaMemcpyDeviceToDevice);  // cause
  cudaGraphExecUpdateResultInfo result;
  if (!bug) cudaGraphExecUpdate(exec, graph, &result);
  cudaGraphLaunch(exec, stream);
  return verdict(first_of(screen) == 2);
}
