// A kernel node uses a graph's own allocation with no edge from the node that allocates it.
// expect: graph-allocation-order
#include "sample.cuh"

__global__ void reverse(int* data, int* scratch) {
  scratch[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = scratch[kCount - 1 - threadIdx.x];
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int* data = new_device_array(9);

  cudaGraph_t graph;
  cudaGraphNode_t allocate, compute, release;
  cudaMemAllocNodeParams scratch{};
  scratch.poolProps.allocType = cudaMemAllocationTypePinned;
  scratch.poolProps.location = {cudaMemLocationTypeDevice, 0};
  scratch.bytesize = kBytes;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddMemAllocNode(&allocate, graph, nullptr, 0, &scratch);

  // The address is known from here on, but it is valid only after the allocation node has run.
  void* arguments[] = {&data, &scratch.dptr};
  const cudaKernelNodeParams kernel{reinterpret_cast<void*>(reverse), dim3(1), dim3(kCount), 0, arguments, nullptr};
  cudaGraphAddKernelNode(&compute, graph, bug ? nullptr : &allocate, bug ? 0 : 1, &kernel);  // cause
  const cudaGraphNode_t before_release[] = {allocate, compute};
  cudaGraphAddMemFreeNode(&release, graph, before_release, 2, scratch.dptr);

  cudaGraphExec_t exec;
  cudaGraphInstantiate(&exec, graph);
  cudaGraphLaunch(exec, stream);
  return verdict(first_of(data) == 9);
}
