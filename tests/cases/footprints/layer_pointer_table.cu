// One layer's cache is regrown. Eager steps upload the table of cache addresses each time; the graph's copy stays.
// expect: stale-address
// flags: --probe footprints
#include "case.cuh"

#include <cstdlib>

constexpr int kLayers = 3;

__global__ void sum_layers(const int* const* table, const int* in, int* out) {
  int total = in[threadIdx.x];
  for (int layer = 0; layer < kLayers; ++layer) total += table[layer][threadIdx.x];
  out[threadIdx.x] = total;
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  const char* mode = std::getenv("CASE_EAGER");
  const bool eager = mode && std::strcmp(mode, "1") == 0;
  cudaStream_t stream;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  int *caches[kLayers], **table, *in, *out;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (int*& cache : caches) {
    cudaMalloc(&cache, kBytes);
    fill<<<1, kCount, 0, stream>>>(cache, 100);
  }
  for (int** buffer : {&in, &out}) cudaMalloc(buffer, kBytes);
  cudaMalloc(&table, sizeof caches);
  const auto publish = [&] { TRY(cudaMemcpyAsync(table, caches, sizeof caches, cudaMemcpyHostToDevice, stream)); };
  const auto forward = [&] { sum_layers<<<1, kCount, 0, stream>>>(table, in, out); };

  if (!eager) {
    publish();
    TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    forward();
    TRY(cudaStreamEndCapture(stream, &graph));
    TRY(cudaGraphInstantiate(&exec, graph, 0));
  }
  bool right = true;
  for (int step = 0; step < 5; ++step) {
    if (step == 2) {
      int *grown, *unrelated;
      cudaMalloc(&grown, 2 * kBytes);
      TRY(cudaMemcpyAsync(grown, caches[1], kBytes, cudaMemcpyDeviceToDevice, stream));
      TRY(cudaStreamSynchronize(stream));
      cudaFree(caches[1]);  // cause
      caches[1] = grown;
      cudaMalloc(&unrelated, kBytes);
      fill<<<1, kCount, 0, stream>>>(unrelated, -1);
      if (!bug && !eager) publish();
    }
    fill<<<1, kCount, 0, stream>>>(in, step);
    if (eager) {
      publish();
      forward();
    } else {
      TRY(cudaGraphLaunch(exec, stream));
    }
    right &= first_of(out) == step + 100 * kLayers;
  }
  return verdict(right);
}
