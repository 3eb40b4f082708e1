// Opens a library in one of several ways, and runs it. usage: fake_host HOW LIBRARY
#include <dlfcn.h>

#include <cstdio>
#include <string_view>

extern "C" const char* who_defines_me() { return "the program"; }

int main(int /*argc*/, char** argv) {
  const std::string_view how = argv[1];
  const int flags = how == "deep"        ? RTLD_NOW | RTLD_DEEPBIND
                    : how == "deep-lazy" ? RTLD_LAZY | RTLD_DEEPBIND
                                         : RTLD_NOW;
  void* library = how == "namespace" ? dlmopen(LM_ID_NEWLM, argv[2], flags) : dlopen(argv[2], flags);
  if (library == nullptr) return std::fputs(dlerror(), stderr), 1;
  reinterpret_cast<void (*)()>(dlsym(library, "run_plugin"))();
}
