// Stories about steps that NVTX ranges mark.
#include "tests/recorder/program.h"

#if __has_include(<nvtx3/nvtx3.hpp>)
#include <nvtx3/nvtx3.hpp>

namespace {

void smooth(CUstream stream, CUdeviceptr field) {
  NVTX3_FUNC_RANGE();
  launch(stream, field);
}

void iterate() {
  const nvtx3::scoped_range whole("solve");
  CUstream stream = new_stream();
  CUdeviceptr field = new_buffer();
  auto* kernel = reinterpret_cast<CUfunction>(&lookup);
  void* arguments[] = {&field};
  for (unsigned round = 1; round <= 5; ++round) {
    const nvtxRangeId_t started = nvtxRangeStartA("round");
    nvtxRangePushA("iterate");
    smooth(stream, field);
    cuLaunchKernel(kernel, round, 1, 1, 32, 1, 1, 0, stream, arguments, nullptr);  // cause: grid
    nvtxRangePop();
    nvtxRangeEnd(started);
    cuStreamSynchronize(stream);
  }
}

}  // namespace

Stories step_stories() { return {{"ranges", iterate}}; }
#else
Stories step_stories() { return {}; }
#endif
