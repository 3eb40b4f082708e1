// A pass that prunes redundant edges removes one that was needed.
// expect: missing-edge
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_array(1), *middle = new_array(0), *result = new_array(0), *out = new_array(0);
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t first = add_one_node(graph, in, middle), second = add_one_node(graph, middle, result, {first}), copy;
  const cudaGraphNode_t both[] = {first, second};
  TRY(cudaGraphAddMemcpyNode1D(&copy, graph, both, 2, out, result, kBytes, cudaMemcpyDeviceToDevice));  // cause

  TRY(cudaGraphRemoveDependencies(graph, bug ? &second : &first, &copy, nullptr, 1));
  replay(instantiate(graph), stream);
  return verdict(first_of(out) == 3);
}
