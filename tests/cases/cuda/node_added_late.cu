// A node is appended to a graph that was already instantiated.
// expect: update-not-applied
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_array(1), *result = new_array(0), *out = new_array(0);
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t compute = add_one_node(graph, in, result), copy;
  cudaGraphExec_t exec = instantiate(graph);

  TRY(cudaGraphAddMemcpyNode1D(&copy, graph, &compute, 1, out, result, kBytes, cudaMemcpyDeviceToDevice));  // cause
  if (!bug) {
    TRY(cudaGraphExecDestroy(exec));
    cudaGraphInstantiateParams params{};
    params.flags = cudaGraphInstantiateFlagUpload;
    params.uploadStream = stream;
    TRY(cudaGraphInstantiateWithParams(&exec, graph, &params));
  }
  replay(exec, stream);
  return verdict(first_of(out) == 2);
}
