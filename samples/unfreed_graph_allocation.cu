// A graph allocates its own output, and is launched again while the last output is still allocated.
// expect: unfreed-graph-allocation
#include "sample.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int* in = new_device_array(0);

  cudaGraph_t graph;
  cudaGraphNode_t allocate, compute;
  cudaMemAllocNodeParams output{};
  output.poolProps.allocType = cudaMemAllocationTypePinned;
  output.poolProps.location = {cudaMemLocationTypeDevice, 0};
  output.bytesize = kBytes;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddMemAllocNode(&allocate, graph, nullptr, 0, &output);  // cause
  void* arguments[] = {&in, &output.dptr};
  const cudaKernelNodeParams kernel{reinterpret_cast<void*>(twice), dim3(1), dim3(kCount), 0, arguments, nullptr};
  cudaGraphAddKernelNode(&compute, graph, &allocate, 1, &kernel);

  cudaGraphExec_t exec;
  cudaGraphInstantiateWithFlags(&exec, graph, bug ? 0 : cudaGraphInstantiateFlagAutoFreeOnLaunch);
  for (int step = 1; step <= 3; ++step) {
    fill<<<1, kCount, 0, stream>>>(in, step);
    cudaGraphLaunch(exec, stream);
  }
  return verdict(first_of(static_cast<int*>(output.dptr)) == 6);
}
