// A third commit keeps the known bug and adds another: it also replaces the weights that the graph reads.
#include <cuda_runtime.h>

#include <cstdio>

constexpr int kCount = 250;
constexpr size_t kBytes = kCount * sizeof(int);

__global__ void lookup(const int* table, int* rows) { rows[threadIdx.x] = table[threadIdx.x]; }
__global__ void score(const int* rows, const int* weights, int* scores) {
  scores[threadIdx.x] = rows[threadIdx.x] * weights[threadIdx.x];
}

struct Server {
  cudaStream_t stream;
  cudaGraphExec_t exec;
  int *table, *rows, *weights, *scores;
  int* counters;
};

static void start(Server& server) {
  cudaStreamCreateWithFlags(&server.stream, cudaStreamNonBlocking);
  cudaMalloc(&server.counters, 4 * kBytes);
  cudaMalloc(&server.rows, kBytes);
  cudaMalloc(&server.weights, kBytes);
  cudaMalloc(&server.scores, kBytes);
  cudaMalloc(&server.table, kBytes);

  cudaGraph_t graph;
  cudaStreamBeginCapture(server.stream, cudaStreamCaptureModeGlobal);
  lookup<<<1, kCount, 0, server.stream>>>(server.table, server.rows);
  score<<<1, kCount, 0, server.stream>>>(server.rows, server.weights, server.scores);
  cudaStreamEndCapture(server.stream, &graph);
  cudaGraphInstantiate(&server.exec, graph);
}

static void grow_table(Server& server) {
  std::puts("growing the table");
  int* larger;
  cudaMalloc(&larger, 2 * kBytes);
  cudaFree(server.table);
  server.table = larger;
}

static void reload_weights(Server& server) {
  int* fresh;
  cudaMalloc(&fresh, kBytes);
  cudaFree(server.weights);
  server.weights = fresh;
}

int main() {
  Server server;
  start(server);
  for (int request = 0; request < 10; ++request) {
    if (request == 4) grow_table(server);
    if (request == 7) reload_weights(server);
    cudaGraphLaunch(server.exec, server.stream);
    cudaStreamSynchronize(server.stream);
  }
  std::puts("served 10 requests");
}
