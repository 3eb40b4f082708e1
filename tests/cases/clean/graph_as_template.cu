// One graph is changed again and again to make other graphs, while its first executable goes on being launched.
#include "setup.cuh"

int main() {
  cudaStream_t stream = new_stream();
  int *in = new_array(1), *out = new_array(0);
  cudaGraph_t graph = new_graph(), clone;
  cudaGraphNode_t node = add_one_node(graph, in, out);
  cudaGraphExec_t first = instantiate(graph);
  const auto read_from = [&](int* source) {
    void* arguments[] = {&source, &out};
    const cudaKernelNodeParams params = kernel_params(add_one, arguments);
    TRY(cudaGraphKernelNodeSetParams(node, &params));
  };
  const auto check = [&](cudaGraphExec_t other, int expected) {
    replay(other, stream);
    require(first_of(out) == expected);
    replay(first, stream);
    require(first_of(out) == 2);
  };

  read_from(new_array(10));
  cudaGraphExec_t second = instantiate(graph);
  check(second, 11);

  read_from(new_array(20));
  TRY(cudaGraphClone(&clone, graph));
  check(instantiate(clone), 21);

  read_from(new_array(30));
  cudaGraphExecUpdateResultInfo result;
  TRY(cudaGraphExecUpdate(second, graph, &result));
  check(second, 31);

  // Embedding a graph clones it too.
  read_from(new_array(40));
  cudaGraph_t parent = new_graph();
  cudaGraphNode_t child;
  cudaGraphNodeParams embedded = {cudaGraphNodeTypeGraph};
  embedded.graph.graph = graph;
  TRY(cudaGraphAddNode(&child, parent, nullptr, nullptr, 0, &embedded));
  check(instantiate(parent), 41);
  return verdict(true);
}
