// A kernel node is told to write its result straight into memory from `new`, which the GPU cannot reach.
// expect: host-pointer-in-kernel
#include "sample.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_device_array(4), *result;
  if (bug)
    result = new int[kCount]();
  else
    cudaMallocHost(&result, kBytes);

  cudaGraph_t graph;
  cudaGraphNode_t node;
  void* arguments[] = {&in, &result};
  const cudaKernelNodeParams kernel{reinterpret_cast<void*>(twice), dim3(1), dim3(kCount), 0, arguments, nullptr};
  cudaGraphCreate(&graph, 0);
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel);  // cause

  cudaGraphExec_t exec;
  cudaGraphInstantiate(&exec, graph);
  cudaGraphLaunch(exec, stream);
  cudaStreamSynchronize(stream);
  return verdict(result[0] == 8);
}
