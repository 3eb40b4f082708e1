// realloc moves the buffer that a copy node reads.
// expect: stale-host-address
#include <cstdlib>

#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  constexpr size_t kTooLargeToGrowInPlace = 64 << 20;
  cudaStream_t stream = new_stream();
  int *out = new_array(0), *log = static_cast<int*>(std::calloc(kCount, sizeof(int)));
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t upload;
  TRY(cudaGraphAddMemcpyNode1D(&upload, graph, nullptr, 0, out, log, kBytes, cudaMemcpyHostToDevice));
  cudaGraphExec_t exec = instantiate(graph);

  log = static_cast<int*>(std::realloc(log, kTooLargeToGrowInPlace));  // cause
  log[0] = 7;
  if (!bug) {
    TRY(cudaGraphMemcpyNodeSetParams1D(upload, out, log, kBytes, cudaMemcpyHostToDevice));
    TRY(cudaGraphExecDestroy(exec));
    exec = instantiate(graph);
  }
  replay(exec, stream);
  return verdict(first_of(out) == 7);
}
