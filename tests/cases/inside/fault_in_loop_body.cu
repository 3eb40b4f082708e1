// A loop on the device runs one round too many, and its body follows a bad index.
// expect: replay-fault
// flags: --probe progress
#include "gather.cuh"

__global__ void next_round(cudaGraphConditionalHandle handle, int* round, int* index, int rounds) {
  *index = ++*round < 3 ? 0 : kBadIndex;
  cudaGraphSetConditional(handle, *round < rounds);
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *table = new_array(7), *index = new_array(0), *round = new_array(0), *out = new_array(0);
  cudaGraph_t graph = new_graph();
  cudaGraphConditionalHandle handle;
  TRY(cudaGraphConditionalHandleCreate(&handle, graph, 1, cudaGraphCondAssignDefault));
  const cudaGraphNode_t first = add_one_node(graph, table, table);
  capture_into(add_conditional(graph, handle, cudaGraphCondTypeWhile, 1, &first)[0], stream, [&] {
    gather<<<1, 1, 0, stream>>>(table, index, out);  // cause
    next_round<<<1, 1, 0, stream>>>(handle, round, index, bug ? 4 : 3);
  });
  replay(instantiate(graph), stream);
  return verdict(first_of(out) == 8 && first_of(round) == 3);
}
