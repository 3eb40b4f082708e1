// The event that a graph records on each replay is destroyed.
// expect: invalid-handle
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int* data = new_array(0);
  cudaEvent_t old_done = new_event(), new_done = new_event();
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t compute = add_one_node(graph, data, data), record;
  TRY(cudaGraphAddEventRecordNode(&record, graph, &compute, 1, old_done));
  cudaGraphExec_t exec = instantiate(graph);

  if (!bug) TRY(cudaGraphExecEventRecordNodeSetEvent(exec, record, new_done));
  TRY(cudaEventDestroy(old_done));  // cause
  replay(exec, stream);
  return verdict(first_of(data) == 1);
}
