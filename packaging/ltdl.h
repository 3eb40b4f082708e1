/* The little of libltdl that Graphviz loads its plugins with, so that the packages need not carry it. */
#pragma once

#include <dlfcn.h>

#define lt_dlhandle void*
#define lt_ptr void*
#define lt_dlinit() 0
#define lt_dlopen(path) dlopen(path, RTLD_LAZY)
#define lt_dlsym dlsym
#define lt_dlerror dlerror
