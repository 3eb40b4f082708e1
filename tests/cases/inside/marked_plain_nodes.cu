// Correct. Copy, memset, host, event, empty and memory operation nodes work with markers, in a clone too.
// flags: --probe progress
// link: -lcuda
#include "read_back.cuh"

void copies_host_functions_and_events(cudaStream_t stream) {
  int *data = new_array(5), *flag = new_array(0), *host = nullptr;
  TRY(cudaMallocHost(&host, kBytes));
  cudaEvent_t event = new_event();
  cudaGraph_t graph = capture(stream, [&] {
    TRY(cudaStreamWaitEvent(stream, event, cudaEventWaitExternal));
    TRY(cudaMemsetAsync(data, 0, kBytes, stream));
    add_one<<<1, kCount, 0, stream>>>(data, data);
    TRY(cudaMemcpyAsync(host, data, kBytes, cudaMemcpyDefault, stream));
    TRY(cudaLaunchHostFunc(
        stream, [](void* value) { *static_cast<int*>(value) += 10; }, host));
    TRY(cuStreamWriteValue32(stream, reinterpret_cast<CUdeviceptr>(flag), 3, 0));
    TRY(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
  });
  cudaGraphNode_t empty;
  TRY(cudaGraphAddEmptyNode(&empty, graph, nullptr, 0));
  TRY(cudaEventRecord(event, stream));
  replay(instantiate(graph), stream);
  EXPECT(*host == 11 && first_of(flag) == 3 && has_size(graph, 8, 6));
  cudaGraph_t clone;
  TRY(cudaGraphClone(&clone, graph));
  replay(instantiate(clone), stream);
  EXPECT(*host == 11 && has_size(clone, 8, 6));
}

int main() {
  copies_host_functions_and_events(new_stream());
  return verdict(true);
}
