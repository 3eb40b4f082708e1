// Each client gets an executable graph of its own, which is not destroyed when the client leaves.
// note: graph-leak
#include "sample.cuh"

__global__ void count_request(int* served) { ++*served; }

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  constexpr int kClients = 100, kRequests = 10;
  cudaStream_t stream = new_stream();
  int* served = new_device_array(0);

  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  count_request<<<1, 1, 0, stream>>>(served);
  cudaStreamEndCapture(stream, &graph);

  for (int client = 0; client < kClients; ++client) {
    cudaGraphExec_t exec;
    cudaGraphInstantiate(&exec, graph);  // cause
    for (int request = 0; request < kRequests; ++request) cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
    if (!bug) cudaGraphExecDestroy(exec);
  }
  return verdict(first_of(served) == kClients * kRequests);
}
