// A node's buffer is freed while the node is disabled, and the node is later enabled as it was.
// expect: stale-address
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *adapter = new_array(1), *steps = new_array(0), *out = new_array(0);
  cudaGraph_t graph = new_graph();
  add_one_node(graph, steps, steps);
  cudaGraphNode_t optional = add_one_node(graph, adapter, out);
  cudaGraphExec_t exec = instantiate(graph);

  TRY(cudaGraphNodeSetEnabled(exec, optional, 0));
  TRY(cudaFree(adapter));  // cause
  new_array(40);
  replay(exec, stream);

  adapter = new_array(1);
  void* arguments[] = {&adapter, &out};
  const cudaKernelNodeParams params = kernel_params(add_one, arguments);
  if (!bug) TRY(cudaGraphExecKernelNodeSetParams(exec, optional, &params));
  TRY(cudaGraphNodeSetEnabled(exec, optional, 1));
  replay(exec, stream);
  return verdict(first_of(out) == 2 && first_of(steps) == 2);
}
