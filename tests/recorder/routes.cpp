// One stale-address bug, reached through each way in which a program can find the driver. Not linked with it.
#include <dlfcn.h>

#include <cstdio>
#include <string>

#include "tests/recorder/fake_driver.h"

namespace {

std::string route;
void* driver = nullptr;

using GetProcAddress = CUresult (*)(const char*, void**, int, cuuint64_t, void*);

void* find(const char* name, const char* symbol, int version = 13000) {
  if (route == "dlsym") return dlsym(driver, symbol);
  if (route == "default") return dlsym(RTLD_DEFAULT, symbol);
  // As the runtime does: it fetches cuGetProcAddress through itself.
  void* function = dlsym(driver, "cuGetProcAddress_v2");
  reinterpret_cast<GetProcAddress>(function)("cuGetProcAddress", &function, 12000, 0, nullptr);
  const cuuint64_t flags = route == "per-thread" ? CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM : 0;
  reinterpret_cast<GetProcAddress>(function)(name, &function, route == "future" ? 99000 : version, flags, nullptr);
  return function;
}

#define QUOTE(text) #text
#define SYMBOL(name) QUOTE(name)
#define CALL(name, ...) reinterpret_cast<decltype(&name)>(find(#name, SYMBOL(name)))(__VA_ARGS__)

int call_unknown_entry_points() {
  using Unknown = CUresult (*)(double, int);
  return reinterpret_cast<Unknown>(find("cuGraphUpload", ""))(0.5, 7) +
         reinterpret_cast<Unknown>(find("cuGraphTeleport", ""))(0.5, 7);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  route = argv[1];
  if (route == "absent") {
    const bool is_found = dlsym(RTLD_DEFAULT, "cuLaunchKernel") != nullptr;
    const bool has_error = dlerror() != nullptr;
    std::printf("found %d, error %d, next %d\n", is_found, has_error,
                dlsym(RTLD_NEXT, "puts") == dlsym(RTLD_DEFAULT, "puts"));
    return 0;
  }
  driver = dlopen("libcuda.so.1", RTLD_NOW | (route == "default" ? RTLD_GLOBAL : RTLD_LOCAL));
  FakeKernel kernel{"_Z6lookupPKi", 1, route != "dlsym"};
  CUstream stream = nullptr;
  CUdeviceptr table = 0;
  CUgraph graph = nullptr;
  CUgraphExec exec = nullptr;
  void* arguments[] = {&table};

  if (route != "per-thread") CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  CALL(cuMemAlloc, &table, 4096);
  CALL(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  CALL(cuLaunchKernel, reinterpret_cast<CUfunction>(&kernel), 1, 1, 1, 32, 1, 1, 0, stream, arguments, nullptr);
  CALL(cuStreamEndCapture, stream, &graph);
  CALL(cuGraphInstantiateWithFlags, &exec, graph, 0);
  CALL(cuMemFree, table);  // cause: routes
  return CALL(cuGraphLaunch, exec, stream) + (route == "future" ? call_unknown_entry_points() : 0);
}
