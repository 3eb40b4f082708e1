// The driver calls of a small PyTorch loop, against the fake driver and as fast as it goes:
//   static_input.copy_(request * 2); graph.replay(); static_output.argmax().item()
// usage: bench_serving_loop STEPS [sampling]
#include <cstdint>
#include <string>

#include "include/graphlint/graphlint.h"
#include "tests/recorder/program.h"

namespace {

FakeKernel elementwise{"elementwise_kernel", 4};

void run_kernel(CUstream stream, CUdeviceptr to, CUdeviceptr from, std::uint64_t scalar) {
  std::uint64_t items = 1024;
  void* arguments[] = {&items, &scalar, &to, &from};
  cuLaunchKernel(reinterpret_cast<CUfunction>(&elementwise), 8, 1, 1, 128, 1, 1, 0, stream, arguments, nullptr);
}

// NOLINTNEXTLINE(performance-no-int-to-ptr)
const void* pointer_to(CUdeviceptr address) { return reinterpret_cast<const void*>(address); }

}  // namespace

int main(int argc, char** argv) {
  CUstream stream = new_stream();
  const CUdeviceptr request = new_buffer(), input = new_buffer(), output = new_buffer(), generator = new_buffer();
  const CUdeviceptr temporary = new_buffer();
  CUgraphExec exec = capture(stream, [&] { run_kernel(stream, output, input, 1); });
  void* pinned = nullptr;
  cuMemHostAlloc(&pinned, 8, 0);

  const auto with_temporary = [&](auto work) {
    graphlint_block_allocated(pointer_to(temporary), 512, GRAPHLINT_DEFAULT_POOL);
    work();
    graphlint_block_released(pointer_to(temporary));
  };
  for (std::uint64_t step = 0, steps = std::stoull(argv[1]); step < steps; ++step) {
    with_temporary([&] {
      run_kernel(stream, temporary, request, 2);
      cuMemcpyDtoDAsync(input, temporary, 512, stream);
    });
    // Before it replays a graph that draws random numbers, PyTorch sets the seed and an offset that only grows.
    if (argc > 2) run_kernel(stream, generator, 0, 1234), run_kernel(stream, generator + 8, 0, 4 * step);
    cuGraphLaunch(exec, stream);
    with_temporary([&] {
      run_kernel(stream, temporary, output, 0);
      cuMemcpyDtoHAsync(pinned, temporary, 8, stream);
      cuStreamSynchronize(stream);
    });
  }
}
