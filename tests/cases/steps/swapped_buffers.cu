// A smoothing step allocates its scratch, leaves one kernel on the default stream, and swaps its two buffers.
// expect: capture-obstacle
// flags: --step smooth
// causes: all
#include "setup.cuh"

#include <nvtx3/nvToolsExt.h>

#include <cstdlib>
#include <utility>

void smooth(bool bug, int*& now, int*& next, cudaStream_t stream) {
  nvtxRangePushA("smooth");
  int* scratch = nullptr;
  if (bug) {
    TRY(cudaMalloc(&scratch, kBytes));             // cause
    fill<<<1, kCount>>>(scratch, 0);               // cause
    add_one<<<1, kCount, 0, stream>>>(now, next);  // cause
    TRY(cudaFree(scratch));                        // cause
    std::swap(now, next);
  } else {
    TRY(cudaMallocAsync(&scratch, kBytes, stream));
    fill<<<1, kCount, 0, stream>>>(scratch, 0);
    add_one<<<1, kCount, 0, stream>>>(now, next);
    TRY(cudaFreeAsync(scratch, stream));
    TRY(cudaMemcpyAsync(now, next, kBytes, cudaMemcpyDeviceToDevice, stream));
  }
  nvtxRangePop();
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *now = new_array(0), *next = new_array(0);
  cudaGraphExec_t exec = nullptr;
  if (std::getenv("CASE_CAPTURE")) exec = instantiate(capture(stream, [&] { smooth(bug, now, next, stream); }));
  for (int round = 0; round < 6; ++round) {
    if (exec)
      TRY(cudaGraphLaunch(exec, stream));
    else
      smooth(bug, now, next, stream);
  }
  return verdict(first_of(now) == 6);
}
