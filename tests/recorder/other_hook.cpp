// Another preloaded tool that interposes dlsym, as GPU sharing layers and overlays do.
#include <dlfcn.h>

#include <cstdio>
#include <cstring>

#include "recorder/cpu/processor.h"

namespace {

int (*real_launch)(void*, void*) = nullptr;

int launch(void* exec, void* stream) {
  std::puts("the other hook saw a launch");
  return real_launch(exec, stream);
}

// Runs before the recorder's constructors, as cuBLAS's does.
__attribute__((constructor)) void look_for_the_driver() { dlsym(RTLD_DEFAULT, "cuLaunchKernel"); }

}  // namespace

extern "C" void* dlsym(void* handle, const char* name) noexcept {
  static const auto real = reinterpret_cast<void* (*)(void*, const char*)>(
      dlvsym(RTLD_NEXT, "dlsym", graphlint::recorder::kFirstGlibcVersion));
  void* found = real(handle, name);
  if (found == nullptr || std::strcmp(name, "cuGraphLaunch") != 0) return found;
  real_launch = reinterpret_cast<decltype(real_launch)>(found);
  return reinterpret_cast<void*>(launch);
}
