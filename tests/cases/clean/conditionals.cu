// The bodies of IF/ELSE and SWITCH nodes write the same bytes but exclude each other, and a WHILE body repeats.
#include "setup.cuh"

__global__ void choose(cudaGraphConditionalHandle condition, const int* choice) {
  cudaGraphSetConditional(condition, *choice);
}
__global__ void count_to_five(cudaGraphConditionalHandle condition, int* counter) {
  cudaGraphSetConditional(condition, ++*counter < 5);
}

// Body number n copies the value n to the one output.
static cudaGraphExec_t branches(cudaGraphConditionalNodeType type, unsigned count, const int* choice, int* out,
                                cudaStream_t stream) {
  cudaGraph_t graph = new_graph();
  cudaGraphConditionalHandle condition;
  TRY(cudaGraphConditionalHandleCreate(&condition, graph));
  void* arguments[] = {&condition, &choice};
  const cudaKernelNodeParams params = kernel_params(choose, arguments, 1);
  cudaGraphNode_t chosen;
  TRY(cudaGraphAddKernelNode(&chosen, graph, nullptr, 0, &params));
  cudaGraph_t* bodies = add_conditional(graph, condition, type, count, &chosen);
  for (unsigned body = 0; body < count; ++body) {
    const int* value = new_array(body);
    capture_into(bodies[body], stream,
                 [&] { TRY(cudaMemcpyAsync(out, value, kBytes, cudaMemcpyDeviceToDevice, stream)); });
  }
  return instantiate(graph);
}

int main() {
  cudaStream_t stream = new_stream(), body_stream = new_stream();
  int *choice = new_array(0), *out = new_array(-1), *counter = new_array(0);
  const auto body_taken = [&](cudaGraphExec_t exec, int value) {
    fill<<<1, 1, 0, stream>>>(choice, value);
    TRY(cudaGraphLaunch(exec, stream));
    return first_of(out);
  };
  cudaGraphExec_t if_else = branches(cudaGraphCondTypeIf, 2, choice, out, stream);
  require(body_taken(if_else, 1) == 0 && body_taken(if_else, 0) == 1);
  cudaGraphExec_t three_way = branches(cudaGraphCondTypeSwitch, 3, choice, out, stream);
  for (int value : {2, 0, 1}) require(body_taken(three_way, value) == value);

  // The loop is spliced into a running capture, and its body is captured meanwhile on another stream.
  cudaGraph_t loop = capture(stream, [&] {
    TRY(cudaMemsetAsync(counter, 0, sizeof(int), stream));
    cudaStreamCaptureStatus status;
    cudaGraph_t graph;
    const cudaGraphNode_t* newest;
    const cudaGraphEdgeData* edges;
    size_t count;
    TRY(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &newest, &edges, &count));
    cudaGraphConditionalHandle condition;
    TRY(cudaGraphConditionalHandleCreate(&condition, graph, 1, cudaGraphCondAssignDefault));
    cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
    params.conditional = {condition, cudaGraphCondTypeWhile, 1, nullptr};
    cudaGraphNode_t node;
    TRY(cudaGraphAddNode(&node, graph, newest, edges, count, &params));
    TRY(cudaStreamUpdateCaptureDependencies(stream, &node, nullptr, 1, cudaStreamSetCaptureDependencies));
    capture_into(params.conditional.phGraph_out[0], body_stream,
                 [&] { count_to_five<<<1, 1, 0, body_stream>>>(condition, counter); });
    TRY(cudaMemcpyAsync(out, counter, sizeof(int), cudaMemcpyDeviceToDevice, stream));
  });
  cudaGraphExec_t exec = instantiate(loop);
  for (int step = 0; step < 2; ++step) TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(out) == 5);
}
