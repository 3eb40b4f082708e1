// Stories about memory, exceptions and devices.
#include <sys/mman.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <thread>

#include "include/graphlint/graphlint.h"
#include "tests/recorder/program.h"

namespace {

constexpr std::size_t kBytes = 4096;

CUgraphExec capture_upload(CUstream stream, const void* source) {
  return capture(stream, [=, target = new_buffer()] { cuMemcpyHtoDAsync(target, source, 64, stream); });
}

template <class Release>
void replay_after(char* block, Release release) {
  CUstream stream = new_stream();
  CUgraphExec exec = capture_upload(stream, block + 512);
  release(block);
  cuGraphLaunch(exec, stream);
}

// Taking its address gives a position-dependent program a stand-in for free, which must not pass for its own.
void (*volatile free_by_address)(void*) = nullptr;

char* heap_block() { return static_cast<char*>(std::calloc(1, kBytes)); }

__attribute__((noinline)) void upload_local(CUstream stream, CUdeviceptr target) {
  const std::array<char, 64> local{};
  cuMemcpyHtoDAsync(target, local.data(), local.size(), stream);  // cause: returned-frame
}

void returned_frame() {
  CUstream stream = new_stream();
  cuGraphLaunch(capture(stream, [stream, target = new_buffer()] { upload_local(stream, target); }), stream);
}

// The frame is gone between the calls, while another graph is launched, and back for each launch of its own.
__attribute__((noinline)) void step_with_local(CUstream stream, CUgraphExec& exec) {
  const std::array<char, 64> local{};
  if (exec == nullptr) exec = capture_upload(stream, local.data());
  cuGraphLaunch(exec, stream);
  std::thread([&] { cuGraphLaunch(exec, stream); }).join();
}

void live_frame() {
  CUstream stream = new_stream();
  CUgraphExec exec = nullptr, other = capture_lookup(stream, new_buffer());
  for (int step = 0; step < 30; ++step) {
    step_with_local(stream, exec);
    cuGraphLaunch(other, stream);
  }
}

void linked() {
  CUstream stream = new_stream();
  const CUdeviceptr buffer = new_buffer();
  CUgraphExec exec = capture_lookup(stream, buffer);
  cuMemFree(buffer);  // cause: linked
  cuGraphLaunch(exec, stream);
}

__attribute__((noinline)) void parse(bool is_fatal) {
  try {
    throw std::invalid_argument("handled on the spot");
  } catch (const std::invalid_argument&) {
    if (is_fatal) throw std::runtime_error("unsupported");  // cause: throw
  }
}

void abandon(bool by_throw) {
  CUstream stream = new_stream();
  const CUdeviceptr buffer = new_buffer();
  try {
    cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);  // cause: forgotten-end
    parse(by_throw);
  } catch (const std::runtime_error&) {
    parse(false);
  }
  launch(stream, buffer);
}

void arena() {
  CUstream stream = new_stream();
  const CUdeviceptr memory = new_buffer();
  const auto* block = reinterpret_cast<const void*>(memory + 256);  // NOLINT(performance-no-int-to-ptr)
  graphlint_block_allocated(block, 256, 7);
  graphlint_name_buffer(block, "weights");
  CUgraphExec exec = capture_lookup(stream, memory + 300);
  graphlint_name_graph(exec, "decode");
  graphlint_pool_destroyed(7);  // cause: arena
  cuGraphLaunch(exec, stream);
}

// Synchronising one device says nothing about the other's work.
void two_devices(int synchronized_device) {
  CUstream first = new_stream();
  const CUdeviceptr input = new_buffer();
  CUgraphExec exec = capture_lookup(first, input);
  cuCtxSetCurrent(fake_context(1));
  cuMemcpyPeerAsync(input, fake_context(0), new_buffer(), fake_context(1), kBytes,
                    new_stream());  // cause: other-device
  cuCtxSetCurrent(fake_context(synchronized_device));
  cuCtxSynchronize();
  cuCtxSetCurrent(fake_context(0));
  cuGraphLaunch(exec, first);
}

// The fake's second device reaches pageable memory, and its first does not.
void host_pointer(int device) {
  cuCtxSetCurrent(fake_context(device));
  CUstream stream = new_stream();
  static const std::array<int, 16> kTable{};
  cuGraphLaunch(capture_lookup(stream, reinterpret_cast<CUdeviceptr>(kTable.data())), stream);
}

void print_results() {
  CUstream stream = new_stream();
  CUdeviceptr buffer = 0;
  errno = EDOM;
  for (const CUresult result :
       {cuMemAlloc(&buffer, 1 << 30), cuMemFree(1), launch(stream, 0, 0), launch(stream, new_buffer()),
        cuGraphLaunch(capture_lookup(stream, new_buffer()), stream)}) {
    std::printf("%d ", result);
  }
  std::printf("errno %d, %d synchronisations\n", errno, fake_synchronizations());
}

}  // namespace

Stories memory_stories() {
  free_by_address = std::free;
  const auto mapped = [] {
    return static_cast<char*>(mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  };
  // clang-format off
  return {
      {"linked", linked},
      {"free", [] { replay_after(heap_block(), [](char* block) { free_by_address(block); }); }},  // cause: free
      {"delete", [] { replay_after(new char[kBytes](), [](const char* block) { delete[] block; }); }},  // cause: delete
      {"munmap", [=] { replay_after(mapped(), [](char* block) { munmap(block, kBytes); }); }},  // cause: munmap
      {"realloc", [] { replay_after(heap_block(), [](char* block) { std::free(std::realloc(block, 1 << 24)); }); }},  // cause: realloc
      {"neighbours", [] { replay_after(heap_block(), [](char* /*block*/) { for (std::size_t size = 1; size < 9000; ++size) std::free(std::malloc(size)); }); }},
      {"returned-frame", returned_frame},
      {"live-frame", live_frame},
      {"throw", [] { abandon(true); }},
      {"forgotten-end", [] { abandon(false); }},
      {"arena", arena},
      {"other-device", [] { two_devices(0); }},
      {"same-device", [] { two_devices(1); }},
      {"unreachable-host", [] { host_pointer(0); }},
      {"reachable-host", [] { host_pointer(1); }},
      {"results", print_results},
  };
  // clang-format on
}
