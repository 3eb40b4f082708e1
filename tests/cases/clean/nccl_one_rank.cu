// NCCL, with its own streams and events, is captured and then also used eagerly between the replays.
// link: -lnccl
// env: NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1 NCCL_RAS_ENABLE=0
#include <nccl.h>

#include "setup.cuh"

static void note(ncclResult_t status) { require(status == ncclSuccess); }

int main() {
  cudaStream_t stream = new_stream();
  int *in = new_array(0), *reduced = new_array(0), *received = new_array(0), *out = new_array(0);
  ncclComm_t ranks = nullptr;
  TRY(ncclCommInitAll(&ranks, 1, nullptr));
  if (first_error != cudaSuccess) return verdict(false);

  const auto step = [&] {
    TRY(ncclAllReduce(in, reduced, kCount, ncclInt, ncclSum, ranks, stream));
    // One rank's reduction is a plain copy, while a send to itself takes NCCL's whole launch path.
    TRY(ncclGroupStart());
    TRY(ncclSend(reduced, kCount, ncclInt, 0, ranks, stream));
    TRY(ncclRecv(received, kCount, ncclInt, 0, ranks, stream));
    TRY(ncclGroupEnd());
    add_one<<<1, kCount, 0, stream>>>(received, out);
  };
  step();
  TRY(cudaStreamSynchronize(stream));
  cudaGraph_t graph = capture(stream, step, cudaStreamCaptureModeThreadLocal);
  cudaGraphExec_t exec = instantiate(graph);

  for (int value = 1; value <= 4; ++value) {
    fill<<<1, kCount, 0, stream>>>(in, value);
    if (value == 3)
      step();
    else
      TRY(cudaGraphLaunch(exec, stream));
    require(first_of(out) == value + 1);
  }
  // The communicator's destruction waits for every graph that refers to it.
  TRY(cudaGraphExecDestroy(exec));
  TRY(cudaGraphDestroy(graph));
  TRY(ncclCommDestroy(ranks));
  return verdict(true);
}
