// The little that the test programs linked with the fake driver have in common.
#pragma once

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <functional>
#include <map>
#include <string>

#include "tests/recorder/fake_driver.h"

// Each story is chosen by the program's argument. A `// cause: NAME` comment marks the line that a test expects.
using Stories = std::map<std::string, std::function<void()>>;
Stories call_stories();
Stories child_stories();
Stories footprint_stories();
Stories memory_stories();
Stories pinned_stories();
Stories probe_stories();
Stories process_stories();
Stories step_stories();
Stories thread_stories();
Stories value_stories();

inline FakeKernel lookup{"_Z6lookupPKi", 1};

inline CUstream new_stream() {
  CUstream stream = nullptr;
  cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
  return stream;
}

inline CUdeviceptr new_buffer() {
  CUdeviceptr buffer = 0;
  cuMemAlloc(&buffer, 4096);
  return buffer;
}

inline CUresult launch(CUstream stream, CUdeviceptr buffer, unsigned blocks = 1) {
  void* arguments[] = {&buffer};
  return cuLaunchKernel(reinterpret_cast<CUfunction>(&lookup), blocks, 1, 1, 32, 1, 1, 0, stream, arguments, nullptr);
}

template <class Work>
CUgraphExec capture(CUstream stream, Work work) {
  CUgraph graph = nullptr;
  CUgraphExec exec = nullptr;
  cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  work();
  cuStreamEndCapture(stream, &graph);
  cuGraphInstantiate(&exec, graph, 0);
  cuGraphDestroy(graph);
  return exec;
}

inline CUgraphExec capture_lookup(CUstream stream, CUdeviceptr buffer) {
  return capture(stream, [=] { launch(stream, buffer); });
}

inline void in_child(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    work();
    _exit(0);
  }
  waitpid(child, nullptr, 0);
}

// In KiB.
inline void print_peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%ld\n", usage.ru_maxrss);
}
