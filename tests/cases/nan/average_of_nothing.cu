// A hand-written kernel averages each row of a bucket, and the padding row has no items.
// expect: nan-in-replay
// says: launch 3
// flags: --probe values
#include "setup.cuh"

#include <cmath>

constexpr int kRows = 4;

__global__ void set_counts(float* counts, int rows, float padding) {
  counts[threadIdx.x] = threadIdx.x < rows ? 2 : padding;
}
__global__ void set_sums(float* sums, int rows) { sums[threadIdx.x] = threadIdx.x < rows ? 6 : 0; }
__global__ void average(const float* sums, const float* counts, float* means) {
  means[threadIdx.x] = sums[threadIdx.x] / counts[threadIdx.x];
}
__global__ void add_up(const float* means, float* total) {
  *total = 0;
  for (int row = 0; row < kRows; ++row) *total += means[row];
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  float *sums, *counts, *means, *total;
  for (float** buffer : {&sums, &counts, &means}) TRY(cudaMalloc(buffer, kRows * sizeof(float)));
  TRY(cudaMalloc(&total, sizeof(float)));
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    average<<<1, kRows, 0, stream>>>(sums, counts, means);  // cause
    add_up<<<1, 1, 0, stream>>>(means, total);
  }));

  bool right = true;
  for (const int rows : {4, 4, 3}) {
    set_sums<<<1, kRows, 0, stream>>>(sums, rows);
    set_counts<<<1, kRows, 0, stream>>>(counts, rows, bug ? 0 : 1);
    TRY(cudaGraphLaunch(exec, stream));
    float result = 0;
    TRY(cudaMemcpyAsync(&result, total, sizeof result, cudaMemcpyDeviceToHost, stream));
    TRY(cudaStreamSynchronize(stream));
    right &= std::fabs(result - 3.0f * rows) < 1e-3f;
  }
  return verdict(right);
}
