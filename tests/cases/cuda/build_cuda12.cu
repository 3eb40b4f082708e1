// After an update, a kernel node is changed in its graph only. Uses just the calls that CUDA 12.0 and 13 share.
// expect: update-not-applied
#include "case.cuh"

static cudaGraph_t capture_fill(cudaStream_t stream, int* out, int value) {
  cudaGraph_t graph = nullptr;
  TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  fill<<<1, kCount, 0, stream>>>(out, value);
  TRY(cudaStreamEndCapture(stream, &graph));
  return graph;
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream;
  int* out;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMalloc(&out, kBytes);

  cudaGraph_t graph = capture_fill(stream, out, 1);
  cudaGraphExec_t exec = nullptr;
  cudaGraphExecUpdateResultInfo result;
  TRY(cudaGraphInstantiate(&exec, graph, 0));
  TRY(cudaGraphExecUpdate(exec, capture_fill(stream, out, 2), &result));
  TRY(cudaGraphLaunch(exec, stream));
  const bool updated = first_of(out) == 2;
  TRY(cudaGraphExecUpdate(exec, graph, &result));

  cudaGraphNode_t node;
  size_t count = 1;
  int value = 3;
  void* arguments[] = {&out, &value};
  const cudaKernelNodeParams params{reinterpret_cast<void*>(fill), dim3(1), dim3(kCount), 0, arguments, nullptr};
  TRY(cudaGraphGetNodes(graph, &node, &count));
  if (bug)
    TRY(cudaGraphKernelNodeSetParams(node, &params));  // cause
  else
    TRY(cudaGraphExecKernelNodeSetParams(exec, node, &params));
  TRY(cudaGraphLaunch(exec, stream));
  return verdict(updated && first_of(out) == 3);
}
