// Buffers are freed under graphs that are then updated, recaptured, partly disabled or never launched again.
#include "setup.cuh"

int main() {
  cudaStream_t stream = new_stream();
  int *in = new_array(1), *out = new_array(0);
  const auto step = [&] { add_one<<<1, kCount, 0, stream>>>(in, out); };
  const auto replace_input = [&](int value) {
    TRY(cudaFree(in));
    in = new_array(value);  // usually at the same address
  };
  cudaGraph_t graph = capture(stream, step);
  cudaGraphExec_t retired = instantiate(graph), exec = instantiate(graph);
  TRY(cudaGraphDestroy(graph));
  replay(retired, stream);
  replay(exec, stream);

  cudaGraphExecUpdateResultInfo result;
  replace_input(2);
  TRY(cudaGraphExecUpdate(exec, capture(stream, step), &result));
  replay(exec, stream);
  require(first_of(out) == 3);

  // Another topology: the update is refused, and a new instantiation follows.
  replace_input(3);
  graph = new_graph();
  int* trace = new_array(0);
  cudaGraphNode_t compute = add_one_node(graph, in, out), tracer = add_one_node(graph, out, trace, {compute});
  require(cudaGraphExecUpdate(exec, graph, &result) == cudaErrorGraphExecUpdateFailure);
  cudaGetLastError();
  TRY(cudaGraphExecDestroy(exec));
  exec = instantiate(graph);
  replay(exec, stream);
  require(first_of(trace) == 5);

  TRY(cudaGraphNodeSetEnabled(exec, tracer, 0));
  TRY(cudaFree(trace));
  replay(exec, stream);

  replace_input(4);
  void* arguments[] = {&in, &out};
  const cudaKernelNodeParams params = kernel_params(add_one, arguments);
  TRY(cudaGraphExecKernelNodeSetParams(exec, compute, &params));
  replay(exec, stream);
  require(first_of(out) == 5);

  replace_input(5);
  replay(instantiate(capture(stream, step)), stream);
  return verdict(first_of(out) == 6);
}
