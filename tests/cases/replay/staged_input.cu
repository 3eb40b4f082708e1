// The CPU writes the next step's input into the pinned buffer that a pending launch has yet to upload.
// expect: host-race
#include "setup.cuh"

#include <algorithm>

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_array(0), *out = new_array(0), *first_out = new_array(0), *staging = nullptr;
  cudaEvent_t consumed = nullptr;
  TRY(cudaMallocHost(&staging, kBytes));
  TRY(cudaEventCreateWithFlags(&consumed, cudaEventDisableTiming));
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    linger<<<1, 1, 0, stream>>>();
    TRY(cudaMemcpyAsync(in, staging, kBytes, cudaMemcpyHostToDevice, stream));
    add_one<<<1, kCount, 0, stream>>>(in, out);
  }));

  for (int step = 1; step <= 3; ++step) {
    if (!bug) TRY(cudaEventSynchronize(consumed));
    std::fill_n(staging, kCount, step);
    TRY(cudaGraphLaunch(exec, stream));  // cause
    TRY(cudaEventRecord(consumed, stream));
    if (step == 1) TRY(cudaMemcpyAsync(first_out, out, kBytes, cudaMemcpyDeviceToDevice, stream));
  }
  return verdict(first_of(first_out) == 2);
}
