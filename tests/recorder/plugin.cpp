// A library that reaches the driver by its own imports, from a constructor too, and through a dependency.
#include <cstdlib>

#include "tests/recorder/program.h"

extern "C" CUresult launch_through_dlsym(CUgraphExec exec, CUstream stream);

extern "C" const char* who_defines_me() { return "the plugin"; }

namespace {

CUdeviceptr buffer = 0;

__attribute__((constructor)) void allocate_early() { buffer = new_buffer(); }

}  // namespace

extern "C" void run_plugin() {
  CUstream stream = new_stream();
  void* source = std::calloc(1, 64);
  CUgraphExec exec = capture(stream, [=] { cuMemcpyHtoDAsync(buffer, source, 64, stream); });
  std::free(source);  // cause: plugin
  launch_through_dlsym(exec, stream);
  std::puts(who_defines_me());
}
