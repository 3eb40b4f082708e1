// Stories about steps that NVTX ranges mark.
#include <dlfcn.h>

#include <array>
#include <cstdlib>

#include "tests/recorder/program.h"

namespace {

// As each library's copy of NVTX reaches a tool.
int (*push)(const char*) = nullptr;
int (*pop)() = nullptr;

void connect_nvtx() {
  constexpr int kCoreModule = 1, kPushAscii = 9, kPop = 11;
  static std::array<void**, 16> slots{};
  slots[kPushAscii] = reinterpret_cast<void**>(&push);
  slots[kPop] = reinterpret_cast<void**>(&pop);
  static const struct {
    std::size_t size = sizeof *this;
    int (*get)(int, void****, unsigned*) = [](int module, void**** table, unsigned* count) {
      return *table = slots.data(), *count = slots.size(), module == kCoreModule ? 1 : 0;
    };
  } kTables;
  void* tool = dlopen(std::getenv("NVTX_INJECTION64_PATH"), RTLD_LAZY);
  reinterpret_cast<int (*)(const void* (*)(unsigned))>(dlsym(tool, "InitializeInjectionNvtx2"))(
      [](unsigned /*id*/) -> const void* { return &kTables; });
}

void iterate() {
  connect_nvtx();
  push("solve");
  CUstream stream = new_stream();
  CUdeviceptr field = new_buffer();
  auto* kernel = reinterpret_cast<CUfunction>(&lookup);
  void* arguments[] = {&field};
  for (unsigned round = 1; round <= 5; ++round) {
    push("iterate");
    push("smooth"), launch(stream, field), pop();
    cuLaunchKernel(kernel, round, 1, 1, 32, 1, 1, 0, stream, arguments, nullptr);  // cause: grid
    pop();
    cuStreamSynchronize(stream);
  }
  pop();
}

}  // namespace

Stories step_stories() { return {{"ranges", iterate}}; }
