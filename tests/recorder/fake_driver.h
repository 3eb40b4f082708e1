// A test double for libcuda: just enough behaviour to exercise the recorder. It is no evidence about CUDA.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>

// A kernel handle is the address of one of these. Arguments lie eight bytes apart.
struct FakeKernel {
  const char* name;
  std::size_t argument_count;
  bool is_library_kernel = false;  // then only the cuKernel queries know it, as with the real runtime's handles
  std::size_t last_argument_size = 8;
};

extern "C" {
// The context of a device, of which there are two.
CUcontext fake_context(int device);

// How often anything waited for the device.
int fake_synchronizations();

// Makes every later synchronisation take a minute.
void fake_hang();

// In a graph that was built by hand, the kernels "fault_if" and "hang_if" do so unless their argument is 0.
// Launches run again after this.
void fake_resume();

// Has the kernel do something when it runs. With FAKE_REAL_MEMORY set, there is memory behind every allocation.
using FakeBody = void (*)(const std::uint64_t* arguments);
void fake_define(const FakeKernel* kernel, FakeBody body);

// From now on, work runs only when the program synchronises.
void fake_lag();

// How many of the program's kernels have been launched while patched.
int fake_patched_launches();

// Makes the next free, unmap, unload, instantiation or destruction fail.
void fake_refuse_next();

// Entry points that the toolkit's headers may lack.
CUresult fake_recapture(CUstream stream, CUstreamCaptureMode mode, CUgraph graph) asm("cuStreamBeginRecaptureToGraph");
CUresult fake_dump_log(unsigned* iterator, char* buffer, size_t* size, unsigned flags) asm("cuLogsDumpToMemory");
}
