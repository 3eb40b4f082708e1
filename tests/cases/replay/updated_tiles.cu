// A hand-built graph filters a signal tile by tile, and its node is set before each launch. Eager mode takes it whole.
// needs: reference
#include <cmath>
#include <vector>

#include "eager.cuh"
#include "setup.cuh"

constexpr int kTile = 256;

__global__ void amplify(const float* in, float* out, float gain) { out[threadIdx.x] = gain * in[threadIdx.x]; }
__global__ void accumulate(const float* in, float* total) { total[threadIdx.x] += in[threadIdx.x]; }

int main() {
  cudaStream_t stream = new_stream();
  float *signal, *loud, *total;
  for (float** array : {&signal, &loud, &total}) {
    TRY(cudaMalloc(array, kBytes));
    TRY(cudaMemsetAsync(*array, 0, kBytes, stream));
  }
  float *in = signal, *out = loud, gain = 0;
  void* arguments[] = {&in, &out, &gain};
  const cudaKernelNodeParams params = kernel_params(amplify, arguments, kTile);
  cudaGraphNode_t node = nullptr;
  cudaGraphExec_t exec = nullptr;
  if (!wants_eager()) {
    cudaGraph_t graph = new_graph();
    TRY(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &params));
    exec = instantiate(graph);
  }

  std::vector<float> host(kCount), wanted(kCount);
  for (int step = 1; step <= 3; ++step) {
    gain = 1.0f / step;
    for (int at = 0; at < kCount; ++at) wanted[at] += gain * (host[at] = std::sin(0.37f * at * step));
    TRY(cudaMemcpyAsync(signal, host.data(), kBytes, cudaMemcpyHostToDevice, stream));
    if (!exec) amplify<<<1, kCount, 0, stream>>>(signal, loud, gain);
    for (int begin = 0; exec && begin < kCount; begin += kTile) {
      in = signal + begin, out = loud + begin;
      TRY(cudaGraphExecKernelNodeSetParams(exec, node, &params));
      TRY(cudaGraphLaunch(exec, stream));
    }
    accumulate<<<1, kCount, 0, stream>>>(loud, total);
    TRY(cudaStreamSynchronize(stream));
  }
  TRY(cudaMemcpy(host.data(), total, kBytes, cudaMemcpyDeviceToHost));
  bool right = true;
  for (int at = 0; at < kCount; ++at) right &= std::abs(host[at] - wanted[at]) < 1e-4f;
  return verdict(right);
}
