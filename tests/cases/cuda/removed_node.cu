// Destroying a node takes its edges along, and with them the only path between its neighbours.
// expect: missing-edge
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *data = new_array(0), *debug = new_array(0), *out = new_array(0);
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t set, copy;
  const cudaMemsetParams sixes{data, 0, 6, sizeof(int), kCount, 1};
  TRY(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &sixes));
  cudaGraphNode_t probe = add_one_node(graph, data, debug, {set});
  TRY(cudaGraphAddMemcpyNode1D(&copy, graph, &probe, 1, out, data, kBytes, cudaMemcpyDeviceToDevice));  // cause

  TRY(cudaGraphDestroyNode(probe));
  TRY(cudaFree(debug));
  if (!bug) TRY(cudaGraphAddDependencies(graph, &set, &copy, nullptr, 1));
  replay(instantiate(graph), stream);
  return verdict(first_of(out) == 6);
}
