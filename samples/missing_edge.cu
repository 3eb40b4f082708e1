// A buffer is cleared and then given a header, but nodes run in the order of their edges, not of their creation.
// expect: missing-edge
#include "sample.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *packet = new_device_array(1), *header = new_device_array(7);

  cudaGraph_t graph;
  cudaGraphNode_t clear, stamp;
  const cudaMemsetParams zeros{packet, /*pitch=*/0, /*value=*/0, sizeof(int), /*width=*/kCount, /*height=*/1};
  cudaGraphCreate(&graph, 0);
  cudaGraphAddMemsetNode(&clear, graph, nullptr, 0, &zeros);
  cudaGraphAddMemcpyNode1D(&stamp, graph, nullptr, 0, packet, header, 16, cudaMemcpyDeviceToDevice);  // cause
  if (!bug) cudaGraphAddDependencies(graph, &clear, &stamp, nullptr, 1);

  cudaGraphExec_t exec;
  cudaGraphInstantiate(&exec, graph);
  cudaGraphLaunch(exec, stream);
  return verdict(first_of(packet) == 7);
}
