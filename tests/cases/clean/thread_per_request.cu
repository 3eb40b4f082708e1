// Each request gets a new thread, which points one node at the request's own buffer and replays in its default stream.
#include <thread>

#include "setup.cuh"

int main() {
  int *weights = new_array(1), *answer = new_array(0), *unrelated = new_array(0);
  cudaStream_t loader = new_stream();
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t first = add_one_node(graph, weights, answer);
  add_one_node(graph, weights, new_array(0));
  cudaGraphExec_t exec = instantiate(graph);

  for (int request = 0; request < 20; ++request) {
    std::thread([&] {
      int* in = new_array(request);
      void* arguments[] = {&in, &answer};
      const cudaKernelNodeParams params = kernel_params(add_one, arguments);
      TRY(cudaGraphExecKernelNodeSetParams(exec, first, &params));
      fill<<<1, kCount, 0, loader>>>(unrelated, request);
      replay(exec, cudaStreamPerThread);
      require(first_of(answer) == request + 1);
      TRY(cudaFree(in));
    }).join();
  }
  return verdict(true);
}
