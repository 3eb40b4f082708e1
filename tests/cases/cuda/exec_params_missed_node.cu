// A buffer is replaced in an executable graph node by node, and the memset is forgotten.
// expect: stale-address
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *old_scratch = new_array(0), *new_scratch = new_array(0), *out = new_array(0);
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t set, copy;
  cudaMemsetParams fours{old_scratch, 0, 4, sizeof(int), kCount, 1};
  TRY(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &fours));
  cudaGraphNode_t compute = add_one_node(graph, old_scratch, old_scratch, {set});
  TRY(cudaGraphAddMemcpyNode1D(&copy, graph, &compute, 1, out, old_scratch, kBytes, cudaMemcpyDeviceToDevice));
  cudaGraphExec_t exec = instantiate(graph);
  replay(exec, stream);

  void* arguments[] = {&new_scratch, &new_scratch};
  cudaGraphNodeParams kernel = {cudaGraphNodeTypeKernel};
  kernel.kernel.func = reinterpret_cast<void*>(add_one);
  kernel.kernel.gridDim = dim3(1);
  kernel.kernel.blockDim = dim3(kCount);
  kernel.kernel.kernelParams = arguments;
  TRY(cudaGraphExecNodeSetParams(exec, compute, &kernel));
  TRY(cudaGraphExecMemcpyNodeSetParams1D(exec, copy, out, new_scratch, kBytes, cudaMemcpyDeviceToDevice));
  fours.dst = new_scratch;
  if (!bug) TRY(cudaGraphExecMemsetNodeSetParams(exec, set, &fours));
  TRY(cudaFree(old_scratch));  // cause
  replay(exec, stream);
  return verdict(first_of(out) == 5);
}
