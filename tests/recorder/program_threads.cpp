// Stories about threads.
#include <dlfcn.h>

#include <cstdlib>
#include <thread>
#include <vector>

#include "tests/recorder/program.h"

namespace {

// A sanitized recorder does not replace libc's functions, but offers its own under other names.
template <class Function>
Function* recorders_or(const char* name, Function* usual) {
  void* own = dlsym(RTLD_DEFAULT, name);
  return own != nullptr ? reinterpret_cast<Function*>(own) : usual;
}

// Has its own buffers and graph, and leaves nothing behind.
void serve_request(CUstream stream) {
  const auto find = recorders_or("recorder_dlsym", dlsym);
  const auto launch_graph = reinterpret_cast<decltype(&cuGraphLaunch)>(find(RTLD_DEFAULT, "cuGraphLaunch"));
  const CUdeviceptr buffer = new_buffer();
  void* source = std::calloc(1, 64);
  CUgraphExec exec = capture(stream, [&] {
    cuMemcpyHtoDAsync(buffer, source, 64, stream);
    launch(stream, buffer);
  });
  for (int step = 0; step < 3; ++step) launch_graph(exec, stream);
  launch(stream, buffer);
  cuStreamSynchronize(stream);
  cuGraphExecDestroy(exec);
  cuMemFree(buffer);
  recorders_or("recorder_free", free)(source);
}

void serve_requests(int count) {
  CUstream stream = new_stream();
  for (int request = 0; request < count; ++request) serve_request(stream);
  cuStreamDestroy(stream);
}

std::vector<std::jthread> start_workers() {
  std::vector<std::jthread> workers(8);
  for (std::jthread& worker : workers) worker = std::jthread(serve_requests, 100);
  return workers;
}

// The child has no CUDA of its own to use, but it frees and exits through the recorder.
void fork_beside_threads() {
  const auto workers = start_workers();
  for (int child = 0; child < 50; ++child) {
    in_child([] {
      std::free(std::malloc(64));
      std::exit(0);
    });
  }
}

void thread_for_each_request(int count) {
  for (int request = 0; request < count; ++request) std::jthread(serve_requests, 1).join();
  print_peak_memory();
}

}  // namespace

Stories thread_stories() {
  return {{"threads", [] { start_workers(); }},
          {"fork-beside-threads", fork_beside_threads},
          {"few-requests", [] { thread_for_each_request(5'000); }},
          {"many-requests", [] { thread_for_each_request(25'000); }}};
}
