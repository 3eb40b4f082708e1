// One of two child graphs is replaced in the executable, by one that follows a bad index.
// expect: replay-fault
// flags: --probe progress
// says: launch 2
#include "gather.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *table = new_array(7), *good = new_array(0), *doubtful = new_array(bug ? kBadIndex : 0), *out = new_array(0);
  const auto layer = [&](const int* index) {
    return capture(stream, [&] {
      gather<<<1, kCount, 0, stream>>>(table, index, out);  // cause
      add_one<<<1, kCount, 0, stream>>>(out, out);
    });
  };
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t first, second;
  TRY(cudaGraphAddChildGraphNode(&first, graph, nullptr, 0, layer(good)));
  TRY(cudaGraphAddChildGraphNode(&second, graph, &first, 1, layer(good)));
  cudaGraphExec_t exec = instantiate(graph);
  replay(exec, stream);
  TRY(cudaGraphExecChildGraphNodeSetParams(exec, second, layer(doubtful)));
  replay(exec, stream);
  return verdict(first_of(out) == 8);
}
