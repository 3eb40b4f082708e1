// Event nodes order two graphs and eager work across the edges of their captures.
#include "setup.cuh"

int main() {
  cudaStream_t loader = new_stream(), first = new_stream(), second = new_stream(), reader = new_stream();
  cudaEvent_t loaded = new_event(), halfway = new_event(), finished = new_event();
  int *in = new_array(0), *middle = new_array(0), *result = new_array(0), *out = new_array(0), *late = new_array(0);

  TRY(cudaEventRecord(loaded, loader));
  cudaGraphExec_t producer = instantiate(capture(first, [&] {
    TRY(cudaStreamWaitEvent(first, loaded, cudaEventWaitExternal));
    add_one<<<1, kCount, 0, first>>>(in, middle);
    TRY(cudaEventRecordWithFlags(halfway, first, cudaEventRecordExternal));
    slow_fill<<<1, kCount, 0, first>>>(late, 1);
  }));

  cudaGraph_t graph = new_graph();
  cudaGraphNode_t wait, record;
  TRY(cudaGraphAddEventWaitNode(&wait, graph, nullptr, 0, halfway));
  cudaGraphNode_t compute = add_one_node(graph, middle, result, {wait});
  TRY(cudaGraphAddEventRecordNode(&record, graph, &compute, 1, finished));
  cudaGraphExec_t consumer = instantiate(graph);

  for (int step = 0; step < 3; ++step) {
    slow_fill<<<1, kCount, 0, loader>>>(in, step);
    TRY(cudaEventRecord(loaded, loader));
    TRY(cudaGraphLaunch(producer, first));
    TRY(cudaGraphLaunch(consumer, second));
    TRY(cudaStreamWaitEvent(reader, finished));
    TRY(cudaMemcpyAsync(out, result, kBytes, cudaMemcpyDeviceToDevice, reader));
    require(first_of(out) == step + 2);
  }
  return verdict(true);
}
