// A graph is built with cudaGraphAddNode alone, and the buffer that its memset, kernel and copy share is freed.
// expect: stale-address
#include "setup.cuh"

static cudaGraphNode_t append(cudaGraph_t graph, cudaGraphNode_t last, cudaGraphNodeParams& params) {
  cudaGraphNode_t node = nullptr;
  TRY(cudaGraphAddNode(&node, graph, last ? &last : nullptr, nullptr, last ? 1 : 0, &params));
  return node;
}

static void count_replay(void* replays) { ++*static_cast<int*>(replays); }

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *scratch = new_array(0), *out = new_array(0);
  int replays = 0;

  cudaGraphNodeParams start = {cudaGraphNodeTypeEmpty};
  cudaGraphNodeParams set = {cudaGraphNodeTypeMemset};
  set.memset = {scratch, 0, 4, sizeof(int), kCount, 1};
  void* arguments[] = {&scratch, &scratch};
  cudaGraphNodeParams compute = {cudaGraphNodeTypeKernel};
  compute.kernel.func = reinterpret_cast<void*>(add_one);
  compute.kernel.gridDim = dim3(1);
  compute.kernel.blockDim = dim3(kCount);
  compute.kernel.kernelParams = arguments;
  cudaGraphNodeParams copy = {cudaGraphNodeTypeMemcpy};
  copy.memcpy.copyParams.srcPtr = make_cudaPitchedPtr(scratch, kBytes, kBytes, 1);
  copy.memcpy.copyParams.dstPtr = make_cudaPitchedPtr(out, kBytes, kBytes, 1);
  copy.memcpy.copyParams.extent = make_cudaExtent(kBytes, 1, 1);
  copy.memcpy.copyParams.kind = cudaMemcpyDeviceToDevice;
  cudaGraphNodeParams count = {cudaGraphNodeTypeHost};
  count.host = {count_replay, &replays};
  cudaGraphNodeParams record = {cudaGraphNodeTypeEventRecord};
  record.eventRecord.event = new_event();

  cudaGraph_t graph = new_graph();
  cudaGraphNode_t last = nullptr;
  for (cudaGraphNodeParams* params : {&start, &set, &compute, &copy, &count, &record}) {
    last = append(graph, last, *params);
  }
  cudaGraphExec_t exec = instantiate(graph);

  if (bug) cudaFree(scratch);  // cause
  int* other = new_array(40);
  replay(exec, stream);
  return verdict(first_of(out) == 5 && first_of(other) == 40 && replays == 1);
}
