// A test double for libcuda: just enough behaviour to exercise the recorder. It is no evidence about CUDA.
#pragma once

#include <cuda.h>

#include <cstddef>

// A kernel handle is the address of one of these. Every argument is eight bytes.
struct FakeKernel {
  const char* name;
  std::size_t argument_count;
  bool is_library_kernel = false;  // then only the cuKernel queries know it, as with the real runtime's handles
};

extern "C" {
// The context of a device, of which there are two.
CUcontext fake_context(int device);

// How often anything waited for the device.
int fake_synchronizations();

// Makes every later synchronisation take a minute.
void fake_hang();
}
