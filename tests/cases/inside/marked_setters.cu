// Correct. An executable with markers is set, updated and disabled through the program's own handles.
// flags: --probe progress
#include "read_back.cuh"

void setters_and_updates(cudaStream_t stream) {
  int *in = new_array(1), *other = new_array(20), *middle = new_array(0), *out = new_array(0);
  cudaGraph_t graph = new_graph();
  const cudaGraphNode_t first = add_one_node(graph, in, middle), second = add_one_node(graph, middle, out, {first});
  cudaGraphExec_t exec = instantiate(graph);
  void* arguments[] = {&other, &middle};
  const cudaKernelNodeParams params = kernel_params(add_one, arguments);
  TRY(cudaGraphExecKernelNodeSetParams(exec, first, &params));
  replay(exec, stream);
  EXPECT(first_of(out) == 22);
  cudaGraphExecUpdateResultInfo info;
  TRY(cudaGraphExecUpdate(exec, graph, &info));
  TRY(cudaGraphNodeSetEnabled(exec, second, 0));
  replay(exec, stream);
  EXPECT(first_of(middle) == 2 && first_of(out) == 22 && has_size(graph, 2, 1));
}

int main() {
  setters_and_updates(new_stream());
  return verdict(true);
}
