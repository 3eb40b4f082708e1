// NVTX ranges that are open at a capture name its graph and its nodes.
#include <nvtx3/nvToolsExt.h>

#include "case.cuh"

int main() {
  cudaStream_t stream;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  int *in, *out;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (int** buffer : {&in, &out}) cudaMalloc(buffer, kBytes);

  nvtxRangePushA("decode");
  TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  fill<<<1, kCount, 0, stream>>>(in, 1);
  nvtxRangePushA("head");
  add_one<<<1, kCount, 0, stream>>>(in, out);
  nvtxRangePop();
  TRY(cudaStreamEndCapture(stream, &graph));
  nvtxRangePop();
  TRY(cudaGraphInstantiate(&exec, graph, 0));
  TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(out) == 2);
}
