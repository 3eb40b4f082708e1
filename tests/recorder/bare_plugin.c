#include <dlfcn.h>

void run_plugin(void) { dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit"); }
