// A relaxation swaps its two grids after each sweep, but the graph has the pointers of its capture.
// expect: unrefreshed-input or replay-diverges or frozen-argument
// needs: reference
#include <cmath>
#include <utility>
#include <vector>

#include "eager.cuh"
#include "setup.cuh"

__global__ void relax(const float* now, float* next) { next[threadIdx.x] = 0.5f * now[threadIdx.x] + threadIdx.x; }

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv), eager = wants_eager();
  cudaStream_t stream = new_stream();
  float *now, *next;
  for (float** grid : {&now, &next}) {
    TRY(cudaMalloc(grid, kBytes));
    TRY(cudaMemsetAsync(*grid, 0, kBytes, stream));
  }
  const auto sweep = [&] { relax<<<1, kCount, 0, stream>>>(now, next); };  // cause

  cudaGraphExec_t execs[2] = {};
  for (int step = 0; step < 5; ++step) {
    cudaGraphExec_t& exec = execs[bug ? 0 : step % 2];
    if (!eager && !exec) exec = instantiate(capture(stream, sweep));
    eager ? sweep() : TRY(cudaGraphLaunch(exec, stream));
    std::swap(now, next);
  }
  std::vector<float> result(kCount);
  TRY(cudaMemcpyAsync(result.data(), now, kBytes, cudaMemcpyDeviceToHost, stream));
  TRY(cudaStreamSynchronize(stream));
  return verdict(std::abs(result[16] - 31) < 1e-3f);
}
