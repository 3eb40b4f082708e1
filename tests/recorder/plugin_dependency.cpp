// Finds the driver as the CUDA runtime does.
#include <dlfcn.h>

extern "C" int launch_through_dlsym(void* exec, void* stream) {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<int (*)(void*, void*)>(dlsym(driver, "cuGraphLaunch"))(exec, stream);
}
