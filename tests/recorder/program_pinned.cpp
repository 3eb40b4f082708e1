// Stories about pinned memory that the CPU rewrites between launches.
#include <sys/mman.h>

#include <array>
#include <cstring>

#include "tests/recorder/program.h"

namespace {

constexpr std::size_t kBytes = 4096, kLargeBytes = 1 << 20;
constexpr int kSteps = 4;

char* new_pinned(std::size_t size = kBytes, unsigned flags = 0) {
  void* memory = nullptr;
  cuMemHostAlloc(&memory, size, flags);
  return static_cast<char*>(memory);
}

char* new_registered() {
  void* memory = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cuMemHostRegister(memory, kBytes, 0);
  return static_cast<char*>(memory);
}

CUgraph uploading_graph(CUstream stream, const char* source, std::size_t size = kBytes) {
  CUdeviceptr target = 0;
  cuMemAlloc(&target, size);
  CUgraph graph = nullptr;
  cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  cuMemcpyHtoDAsync(target, source, size, stream);
  cuStreamEndCapture(stream, &graph);
  return graph;
}

CUgraphExec instantiated(CUgraph graph) {
  CUgraphExec exec = nullptr;
  cuGraphInstantiate(&exec, graph, 0);
  return exec;
}

enum class Pace : bool { kRunsAhead, kWaits };

void feed(CUstream stream, CUgraphExec exec, char* bytes, std::size_t size = kBytes, Pace pace = Pace::kRunsAhead) {
  for (int step = 1; step <= kSteps; ++step) {
    std::memset(bytes, step, size);
    cuGraphLaunch(exec, stream);  // cause: feed
    if (pace == Pace::kWaits) cuStreamSynchronize(stream);
  }
  cuStreamSynchronize(stream);
}

void feed_graph(char* staging, std::size_t size, Pace pace) {
  CUstream stream = new_stream();
  feed(stream, instantiated(uploading_graph(stream, staging, size)), staging, size, pace);
}

void feed_second_half() {
  CUstream stream = new_stream();
  char* staging = new_pinned(kLargeBytes);
  feed(stream, instantiated(uploading_graph(stream, staging, kLargeBytes)), staging + kLargeBytes / 2, kLargeBytes / 2);
}

void feed_child() {
  CUstream stream = new_stream();
  char* staging = new_pinned();
  CUgraph parent = nullptr;
  CUgraphNode node = nullptr;
  cuGraphCreate(&parent, 0);
  cuGraphAddChildGraphNode(&node, parent, nullptr, 0, uploading_graph(stream, staging));
  feed(stream, instantiated(parent), staging);
}

void feed_after_update(bool is_still_read) {
  CUstream stream = new_stream();
  char *before = new_pinned(), *after = new_pinned();
  CUgraphExec exec = instantiated(uploading_graph(stream, before));
  CUgraphExecUpdateResultInfo info{};
  cuGraphExecUpdate(exec, uploading_graph(stream, after), &info);
  feed(stream, exec, is_still_read ? after : before);
}

void feed_kernel() {
  CUstream stream = new_stream();
  char* parameters = new_pinned();
  feed(stream, capture_lookup(stream, reinterpret_cast<CUdeviceptr>(parameters)), parameters, 8);
}

void change_before_last_wait() {
  CUstream stream = new_stream();
  char* staging = new_pinned();
  cuGraphLaunch(instantiated(uploading_graph(stream, staging)), stream);  // cause: last-wait
  staging[100] = 1;
  cuStreamSynchronize(stream);
}

void upload_eagerly(std::size_t buffers, Pace pace) {
  CUstream stream = new_stream();
  const CUdeviceptr input = new_buffer();
  CUgraphExec exec = capture_lookup(stream, input);
  char* staging = new_pinned(buffers * kBytes);
  std::array<CUevent, 2> uploaded{};
  for (CUevent& event : uploaded) cuEventCreate(&event, 0);
  for (std::size_t step = 0; step < 8; ++step) {
    const std::size_t turn = step % buffers;
    if (pace == Pace::kWaits) cuEventSynchronize(uploaded[turn]);
    std::memset(staging + turn * kBytes, static_cast<int>(step), kBytes);
    cuMemcpyHtoDAsync(input, staging + turn * kBytes, kBytes, stream);  // cause: upload
    cuEventRecord(uploaded[turn], stream);
    cuGraphLaunch(exec, stream);
  }
  cuStreamSynchronize(stream);
}

// Reading any of these buffers would crash.
void launch_with_unreadable_memory() {
  CUstream stream = new_stream();
  char *combined = new_pinned(kBytes, CU_MEMHOSTALLOC_WRITECOMBINED), *freed = new_pinned();
  char* unmapped = new_registered();
  std::array<CUgraphExec, 3> execs{};
  for (std::size_t index = 0; const char* source : {combined, freed, unmapped})
    cuGraphLaunch(execs[index++] = instantiated(uploading_graph(stream, source)), stream);
  cuMemFreeHost(freed);
  munmap(unmapped, kBytes);
  for (CUgraphExec exec : execs) cuGraphLaunch(exec, stream);
  cuStreamSynchronize(stream);
  std::puts("unharmed");
}

}  // namespace

Stories pinned_stories() {
  using enum Pace;
  return {
      {"pinned-race", [] { feed_graph(new_pinned(), kBytes, kRunsAhead); }},
      {"pinned-registered", [] { feed_graph(new_registered(), kBytes, kRunsAhead); }},
      {"pinned-large", feed_second_half},
      {"pinned-child", feed_child},
      {"pinned-updated", [] { feed_after_update(true); }},
      {"pinned-kernel", feed_kernel},
      {"pinned-last-wait", change_before_last_wait},
      {"pinned-upload", [] { upload_eagerly(1, kRunsAhead); }},
      {"pinned-two-uploads", [] { upload_eagerly(2, kRunsAhead); }},
      {"pinned-waited", [] { feed_graph(new_pinned(), kBytes, kWaits); }},
      {"pinned-replaced", [] { feed_after_update(false); }},
      {"pinned-waited-upload", [] { upload_eagerly(1, kWaits); }},
      {"pinned-double-buffered", [] { upload_eagerly(2, kWaits); }},
      {"pinned-unreadable", launch_with_unreadable_memory},
  };
}
