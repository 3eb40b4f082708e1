// Two contexts on one device each have a graph. An event orders them, and one outlives the other.
// link: -lcuda
#include "setup.cuh"

int main() {
  cudaStream_t primary_stream = new_stream();
  int *data = new_array(0), *mailbox;
  TRY(cudaHostAlloc(&mailbox, kBytes, cudaHostAllocPortable));
  cudaEvent_t posted = new_event();
  cudaGraphExec_t post = instantiate(capture(primary_stream, [&] {
    add_one<<<1, kCount, 0, primary_stream>>>(data, data);
    TRY(cudaMemcpyAsync(mailbox, data, kBytes, cudaMemcpyDeviceToHost, primary_stream));
  }));
  CUdevice device;
  TRY(cuCtxGetDevice(&device));

  // The second round's context tends to get the first one's handles and addresses.
  for (int round = 1; round <= 2; ++round) {
    TRY(cudaGraphLaunch(post, primary_stream));
    TRY(cudaEventRecord(posted, primary_stream));

    CUcontext second;
    TRY(cuCtxCreate(&second, nullptr, 0, device));
    cudaStream_t stream = new_stream();
    int* received = new_array(0);
    cudaGraph_t graph = capture(stream, [&] {
      TRY(cudaMemcpyAsync(received, mailbox, kBytes, cudaMemcpyHostToDevice, stream));
      add_one<<<1, kCount, 0, stream>>>(received, received);
    });
    cudaGraphExec_t fetch = instantiate(graph);
    TRY(cudaStreamWaitEvent(stream, posted));
    replay(fetch, stream);
    require(first_of(received) == round + 1);
    TRY(cudaGraphExecDestroy(fetch));
    TRY(cudaGraphDestroy(graph));
    TRY(cuCtxDestroy(second));  // frees `received`, and makes the primary context current again
  }
  replay(post, primary_stream);
  return verdict(mailbox[0] == 3);
}
