// A rejected update is answered once by a new capture beside the old executable, and once by running eagerly.
#include "../cuda/setup.cuh"

int main() {
  cudaStream_t stream = new_stream();
  int* data = new_array(0);
  const auto steps = [&](int count) {
    for (int step = 0; step < count; ++step) add_one<<<1, kCount, 0, stream>>>(data, data);
  };
  cudaGraphExec_t one = instantiate(capture(stream, [&] { steps(1); }));
  cudaGraphExecUpdateResultInfo info;

  require(cudaGraphExecUpdate(one, capture(stream, [&] { steps(2); }), &info) != cudaSuccess);
  cudaGetLastError();
  replay(instantiate(capture(stream, [&] { steps(2); })), stream);
  replay(one, stream);

  require(cudaGraphExecUpdate(one, capture(stream, [&] { steps(3); }), &info) != cudaSuccess);
  cudaGetLastError();
  steps(3);
  return verdict(first_of(data) == 6);
}
