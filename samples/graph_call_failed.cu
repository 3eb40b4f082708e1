// A loop is written as an edge back to the first node, and a graph with a cycle cannot be instantiated.
// expect: graph-call-failed
#include "sample.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *state = new_device_array(1), *next = new_device_array(0);

  cudaGraph_t graph;
  cudaGraphNode_t compute, commit;
  void* arguments[] = {&state, &next};
  const cudaKernelNodeParams kernel{reinterpret_cast<void*>(twice), dim3(1), dim3(kCount), 0, arguments, nullptr};
  cudaGraphCreate(&graph, 0);
  cudaGraphAddKernelNode(&compute, graph, nullptr, 0, &kernel);
  cudaGraphAddMemcpyNode1D(&commit, graph, &compute, 1, state, next, kBytes, cudaMemcpyDeviceToDevice);
  if (bug) cudaGraphAddDependencies(graph, &commit, &compute, nullptr, 1);

  cudaGraphExec_t exec;
  if (cudaGraphInstantiate(&exec, graph) != cudaSuccess) return verdict(false);  // cause
  for (int step = 0; step < 3; ++step) cudaGraphLaunch(exec, stream);
  return verdict(first_of(state) == 8);
}
