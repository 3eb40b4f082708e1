// Several threads capture, update, replay and launch eagerly at once, each on its own stream and buffer.
// link: -O2
#include <future>
#include <thread>
#include <vector>

#include "setup.cuh"

constexpr int kThreads = 4, kRounds = 20;

// Leaves TRY alone, which is not for concurrent use.
static cudaError_t work(cudaStream_t stream, int* data) {
  cudaStreamCaptureMode mode = cudaStreamCaptureModeThreadLocal;
  cudaThreadExchangeStreamCaptureMode(&mode);
  cudaGraphExec_t exec = nullptr;
  for (int round = 0; round < kRounds; ++round) {
    cudaGraph_t graph = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
    add_one<<<1, kCount, 0, stream>>>(data, data);
    std::this_thread::yield();
    add_one<<<1, kCount, 0, stream>>>(data, data);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphExecUpdateResultInfo result;
    if (exec)
      cudaGraphExecUpdate(exec, graph, &result);
    else
      cudaGraphInstantiate(&exec, graph);
    cudaGraphDestroy(graph);
    cudaGraphLaunch(exec, stream);
    add_one<<<1, kCount, 0, stream>>>(data, data);
    cudaStreamSynchronize(stream);
  }
  cudaGraphExecDestroy(exec);
  return cudaGetLastError();
}

int main() {
  std::vector<int*> buffers;
  for (int i = 0; i < kThreads; ++i) buffers.push_back(new_array(0));
  std::vector<std::future<cudaError_t>> workers;
  for (int* data : buffers) workers.push_back(std::async(std::launch::async, work, new_stream(), data));
  for (auto& worker : workers) TRY(worker.get());
  for (int* data : buffers) require(first_of(data) == 3 * kRounds);
  return verdict(true);
}
