// A free node from cudaGraphAddNode hangs off the allocation alone, so it may run before the buffer is read.
// expect: graph-allocation-order
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int* in = new_array(1);
  cudaGraph_t graph = new_graph();

  cudaGraphNode_t allocated, freed;
  cudaGraphNodeParams allocate = {cudaGraphNodeTypeMemAlloc};
  allocate.alloc.poolProps.allocType = cudaMemAllocationTypePinned;
  allocate.alloc.poolProps.location = {cudaMemLocationTypeDevice, 0};
  allocate.alloc.bytesize = kBytes;
  TRY(cudaGraphAddNode(&allocated, graph, nullptr, nullptr, 0, &allocate));
  cudaGraphNode_t used = add_one_node(graph, in, static_cast<int*>(allocate.alloc.dptr), {allocated});
  cudaGraphNodeParams release = {cudaGraphNodeTypeMemFree};
  release.free.dptr = allocate.alloc.dptr;
  TRY(cudaGraphAddNode(&freed, graph, bug ? &allocated : &used, nullptr, 1, &release));  // cause

  replay(instantiate(graph), stream);
  return verdict(first_of(in) == 1);
}
