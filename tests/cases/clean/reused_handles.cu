// Each round destroys all that it made, so the next one gets the same handles and addresses for other objects.
// link: -O2
#include <vector>

#include "setup.cuh"

int main() {
  for (int round = 0; round < 12; ++round) {
    cudaStream_t stream, side = new_stream();
    TRY(cudaStreamCreateWithFlags(&stream, round % 2 ? cudaStreamDefault : cudaStreamNonBlocking));
    cudaEvent_t fork = new_event(), join = new_event(), done = new_event();
    const std::vector<int> input(kCount, round);
    int *data = new_array(0), *scratch, *result;
    TRY(cudaMallocAsync(&scratch, kBytes, stream));
    TRY(cudaMallocHost(&result, kBytes));

    cudaGraph_t graph = capture(stream, [&] {
      TRY(cudaMemcpyAsync(scratch, input.data(), kBytes, cudaMemcpyHostToDevice, stream));
      TRY(cudaEventRecord(fork, stream));
      TRY(cudaStreamWaitEvent(side, fork));
      add_one<<<1, kCount, 0, side>>>(scratch, data);
      for (int extra = 0; extra < round; ++extra) add_one<<<1, kCount, 0, side>>>(data, data);
      TRY(cudaEventRecord(join, side));
      TRY(cudaStreamWaitEvent(stream, join));
      TRY(cudaMemcpyAsync(result, data, kBytes, cudaMemcpyDeviceToHost, stream));
      TRY(cudaEventRecordWithFlags(done, stream, cudaEventRecordExternal));
    });
    // These only shaped the graph, which does not need them.
    for (cudaEvent_t event : {fork, join}) TRY(cudaEventDestroy(event));
    TRY(cudaStreamDestroy(side));
    cudaGraphExec_t exec = instantiate(graph);
    TRY(cudaGraphDestroy(graph));

    for (int step = 0; step < 3; ++step) TRY(cudaGraphLaunch(exec, stream));
    TRY(cudaFreeAsync(scratch, stream));
    TRY(cudaStreamSynchronize(stream));
    require(result[0] == 2 * round + 1);
    TRY(cudaFree(data));
    TRY(cudaFreeHost(result));
    TRY(cudaEventDestroy(done));
    TRY(cudaGraphExecDestroy(exec));
    TRY(cudaStreamDestroy(stream));
  }
  return verdict(true);
}
