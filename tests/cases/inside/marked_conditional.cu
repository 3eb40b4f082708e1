// Correct. A switch node works with markers in its bodies, and can be updated.
// flags: --probe progress
#include "read_back.cuh"

void conditionals(cudaStream_t stream) {
  int* data = new_array(0);
  cudaGraph_t graph = new_graph();
  cudaGraphConditionalHandle handle;
  TRY(cudaGraphConditionalHandleCreate(&handle, graph, 1, cudaGraphCondAssignDefault));
  cudaGraph_t* bodies = add_conditional(graph, handle, cudaGraphCondTypeSwitch, 3);
  add_one_node(bodies[0], data, data);
  add_one_node(bodies[1], data, data, {add_one_node(bodies[1], data, data)});
  cudaGraphExec_t exec = instantiate(graph);
  replay(exec, stream);
  cudaGraphExecUpdateResultInfo info;
  TRY(cudaGraphExecUpdate(exec, graph, &info));
  replay(exec, stream);
  EXPECT(first_of(data) == 4 && has_size(graph, 1, 0) && has_size(bodies[1], 2, 1));
}

int main() {
  conditionals(new_stream());
  return verdict(true);
}
