// A clone is given its own output but still shares the input, which is freed along with the original.
// expect: stale-address
// link: -O2
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_array(1), *out = new_array(0), *clone_in = new_array(1), *clone_out = new_array(0);
  int* middle = new_array(0);
  cudaGraph_t original = new_graph(), clone;
  cudaGraphNode_t first = add_one_node(original, in, middle);
  cudaGraphNode_t second = add_one_node(original, middle, out, {first});
  TRY(cudaGraphClone(&clone, original));

  const auto redirect = [&](cudaGraphNode_t node, int* from, int* to) {
    void* arguments[] = {&from, &to};
    const cudaKernelNodeParams params = kernel_params(add_one, arguments);
    TRY(cudaGraphNodeFindInClone(&node, node, clone));
    TRY(cudaGraphKernelNodeSetParams(node, &params));
  };
  redirect(second, middle, clone_out);
  if (!bug) redirect(first, clone_in, middle);

  TRY(cudaGraphDestroy(original));
  TRY(cudaFree(out));
  cudaGraphExec_t exec = instantiate(clone);
  TRY(cudaFree(in));  // cause
  replay(exec, stream);
  return verdict(first_of(clone_out) == 3);
}
