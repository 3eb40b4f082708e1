// A kernel node asks for more threads than a block can have, and the program goes on without it.
// expect: graph-call-failed
// says: block
#include "../cuda/setup.cuh"

int main(int argc, char** argv) {
  cudaStream_t stream = new_stream();
  int *in = new_array(1), *out = new_array(0);
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t first = add_one_node(graph, in, out), second = nullptr;
  void* arguments[] = {&out, &out};
  const cudaKernelNodeParams params = kernel_params(add_one, arguments, wants_bug(argc, argv) ? 2 * kCount : kCount);
  TRY(cudaGraphAddKernelNode(&second, graph, &first, 1, &params));  // cause
  replay(instantiate(graph), stream);
  return verdict(first_of(out) == 3);
}
