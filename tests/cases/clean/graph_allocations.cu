// A graph's allocation is freed in every way allowed: by itself, on relaunch, by another graph and by the host.
#include "setup.cuh"

int main() {
  cudaStream_t stream = new_stream(), side = new_stream();
  int *owned, *out = new_array(0);
  const auto produce = [&] {
    TRY(cudaMallocAsync(&owned, kBytes, stream));
    fill<<<1, kCount, 0, stream>>>(owned, 1);
  };
  const auto consume = [&] { add_one<<<1, kCount, 0, stream>>>(owned, out); };
  const auto release = [&] { TRY(cudaFreeAsync(owned, stream)); };

  // The second allocation may get the first one's address.
  cudaGraphExec_t self_contained = instantiate(capture(stream, [&] {
    for (int layer = 0; layer < 2; ++layer) {
      produce();
      consume();
      release();
    }
  }));
  for (int step = 0; step < 3; ++step) TRY(cudaGraphLaunch(self_contained, stream));

  cudaGraphExec_t auto_freed = instantiate(capture(stream, produce), cudaGraphInstantiateFlagAutoFreeOnLaunch);
  for (int step = 0; step < 3; ++step) {
    TRY(cudaGraphLaunch(auto_freed, stream));
    consume();
  }
  release();

  cudaGraphExec_t producer = instantiate(capture(stream, produce));
  cudaGraphExec_t consumer = instantiate(capture(stream, [&] {
    consume();
    release();
  }));
  for (int step = 0; step < 3; ++step) {
    TRY(cudaGraphLaunch(producer, stream));
    run_after(side, stream);
    TRY(cudaGraphLaunch(consumer, side));
    run_after(stream, side);
  }

  cudaGraphExec_t host_freed = instantiate(capture(stream, produce));
  for (int step = 0; step < 4; ++step) {
    TRY(cudaGraphLaunch(host_freed, stream));
    consume();
    if (step % 2) {
      release();
    } else {
      TRY(cudaStreamSynchronize(stream));
      TRY(cudaFree(owned));
    }
  }
  return verdict(first_of(out) == 2);
}
