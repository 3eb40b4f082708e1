// An eager solver iteration with three things in the way of a capture, of which the last raises no error.
// With CASE_CAPTURE=1 the step is captured, which only the repaired one survives.
// expect: capture-obstacle
// flags: --step iterate
// causes: all
#include "setup.cuh"

#include <nvtx3/nvToolsExt.h>

#include <cstdlib>

__global__ void relax(int* field, int round, const int* device_round) {
  field[threadIdx.x] += device_round ? *device_round : round;
}

void iterate(bool bug, int round, int* field, int* counter, cudaStream_t stream) {
  nvtxRangePushA("iterate");
  if (bug) {
    int residual = 0;
    TRY(cudaMemcpy(&residual, field, sizeof residual, cudaMemcpyDeviceToHost));  // cause
    TRY(cudaStreamSynchronize(stream));                                          // cause
    relax<<<1, kCount, 0, stream>>>(field, round, nullptr);                      // cause
  } else {
    add_one<<<1, 1, 0, stream>>>(counter, counter);
    relax<<<1, kCount, 0, stream>>>(field, 0, counter);
  }
  nvtxRangePop();
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  int *field = new_array(0), *counter = new_array(0);
  cudaGraphExec_t exec = nullptr;
  if (std::getenv("CASE_CAPTURE"))
    exec = instantiate(capture(stream, [&] { iterate(bug, 1, field, counter, stream); }));
  for (int round = 1; round <= 6; ++round) {
    if (exec)
      TRY(cudaGraphLaunch(exec, stream));
    else
      iterate(bug, round, field, counter, stream);
  }
  return verdict(first_of(field) == 21);
}
