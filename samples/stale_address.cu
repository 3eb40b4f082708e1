// A server outgrows its lookup table and replaces it, while its graph goes on reading the old address.
// expect: stale-address
#include "sample.cuh"

__global__ void lookup(const int* table, const int* ids, int* rows) { rows[threadIdx.x] = table[ids[threadIdx.x]]; }
__global__ void weigh(const int* ids, int* weights) { weights[threadIdx.x] = ids[threadIdx.x] % 4 + 1; }
__global__ void score(const int* rows, const int* weights, int* scores) {
  scores[threadIdx.x] = rows[threadIdx.x] * weights[threadIdx.x];
}

constexpr size_t kTableBytes = 4096;

struct Server {
  cudaStream_t stream, side;
  cudaEvent_t fork, join;
  int *request, *reply;  // pinned
  int *table, *ids, *rows, *weights, *scores, *hit_counts;
};

static cudaGraph_t capture_request(const Server& server) {
  cudaStreamBeginCapture(server.stream, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(server.ids, server.request, kBytes, cudaMemcpyHostToDevice, server.stream);

  cudaEventRecord(server.fork, server.stream);
  cudaStreamWaitEvent(server.side, server.fork);
  lookup<<<1, kCount, 0, server.stream>>>(server.table, server.ids, server.rows);
  weigh<<<1, kCount, 0, server.side>>>(server.ids, server.weights);
  cudaEventRecord(server.join, server.side);
  cudaStreamWaitEvent(server.stream, server.join);

  score<<<1, kCount, 0, server.stream>>>(server.rows, server.weights, server.scores);
  cudaMemcpyAsync(server.reply, server.scores, kBytes, cudaMemcpyDeviceToHost, server.stream);
  cudaGraph_t graph;
  cudaStreamEndCapture(server.stream, &graph);
  return graph;
}

static void grow_table(Server& server) {
  int* larger;
  cudaMalloc(&larger, 2 * kTableBytes);
  cudaMemcpyAsync(larger, server.table, kTableBytes, cudaMemcpyDeviceToDevice, server.stream);
  cudaStreamSynchronize(server.stream);
  cudaFree(server.table);  // cause
  server.table = larger;

  // The next allocation of that size gets the old table's address, so reading it raises no error.
  cudaMalloc(&server.hit_counts, kTableBytes);
  cudaMemsetAsync(server.hit_counts, 0, kTableBytes, server.stream);
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  Server server{new_stream(), new_stream()};
  cudaEventCreate(&server.fork);
  cudaEventCreate(&server.join);
  cudaMallocHost(&server.request, kBytes);
  cudaMallocHost(&server.reply, kBytes);
  cudaMalloc(&server.table, kTableBytes);
  cudaMalloc(&server.ids, kBytes);
  cudaMalloc(&server.rows, kBytes);
  cudaMalloc(&server.weights, kBytes);
  cudaMalloc(&server.scores, kBytes);
  fill<<<1, kCount, 0, server.stream>>>(server.table, 7);

  cudaGraphExec_t exec;
  cudaGraphInstantiate(&exec, capture_request(server));

  int wrong_replies = 0;
  for (int id = 0; id < 300; ++id) {
    if (id == 60) {
      grow_table(server);
      cudaGraphExecUpdateResultInfo result;
      if (!bug) cudaGraphExecUpdate(exec, capture_request(server), &result);
    }
    for (int i = 0; i < kCount; ++i) server.request[i] = id;
    cudaGraphLaunch(exec, server.stream);
    cudaStreamSynchronize(server.stream);
    wrong_replies += server.reply[0] != 7 * (id % 4 + 1);
  }
  return verdict(wrong_replies == 0);
}
