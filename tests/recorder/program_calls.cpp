// Stories about what single calls leave in the log.
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "tests/recorder/program.h"

namespace {

// For objects that the fake driver never looks into.
template <class Handle>
Handle handle(std::uintptr_t value) {
  return reinterpret_cast<Handle>(value);  // NOLINT(performance-no-int-to-ptr)
}

void map_physical_memory() {
  constexpr CUdeviceptr kBase = 0x500000000;
  CUmemGenericAllocationHandle first = 0, retained = 0, second = 0;
  cuMemCreate(&first, 8192, nullptr, 0);
  cuMemMap(kBase, 4096, 0, first, 0);
  cuMemMap(kBase + 4096, 4096, 4096, first, 0);
  cuMemRelease(first);
  fake_refuse_next();
  cuMemUnmap(kBase, 4096);
  cuMemRetainAllocationHandle(&retained, handle<void*>(kBase + 100));
  cuMemMap(kBase + 8192, 4096, 0, retained, 0);
  for (const CUdeviceptr offset : {0, 4096, 8192}) cuMemUnmap(kBase + offset, 4096);
  cuMemRelease(retained);
  cuMemCreate(&second, 4096, nullptr, 0);
  if (second == first) cuMemMap(kBase, 4096, 0, second, 0);
}

void free_each_kind() {
  CUstream stream = new_stream();
  CUdeviceptr pooled = 0, of_graph = 0;
  cuMemAllocAsync(&pooled, 64, stream);
  cuGraphLaunch(capture(stream, [&] { cuMemAllocAsync(&of_graph, 64, stream); }), stream);
  cuMemFree(pooled);
  cuMemFree(of_graph);
  const CUdeviceptr plain = new_buffer();
  fake_refuse_next();
  cuMemFree(plain);
  cuMemFree(plain);
}

void refuse_each_release() {
  CUstream stream = new_stream();
  const CUdeviceptr buffer = new_buffer();
  auto* library = handle<CUlibrary>(0x1234);
  CUmodule module = nullptr;
  CUgraph graph = nullptr;
  cuLibraryGetModule(&module, library);
  cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED);
  fake_refuse_next(), cuMemFree(buffer);
  fake_refuse_next(), cuMemFreeAsync(buffer, nullptr);
  fake_refuse_next(), cuMemUnmap(buffer, 64);
  fake_refuse_next(), cuIpcCloseMemHandle(buffer);
  fake_refuse_next(), cuLibraryUnload(library);
  fake_refuse_next(), cuEventDestroy(handle<CUevent>(0x77));
  fake_refuse_next(), cuStreamDestroy(stream);
  launch(stream, buffer);
  cuStreamEndCapture(stream, &graph);
  fake_refuse_next(), cuGraphDestroy(graph);
  fake_refuse_next(), cuGraphExecDestroy(handle<CUgraphExec>(0x88));
  cuGraphLaunch(nullptr, stream);
}

// The memory is really the host's, so a node that uses it once it is closed shows that the recorder has let it go.
void open_twice() {
  static std::array<char, 64> memory{};
  const char* address = memory.data();
  CUipcMemHandle shared{};
  std::memcpy(&shared, &address, sizeof address);
  CUstream stream = new_stream();
  CUdeviceptr opened = 0;
  for (int user = 0; user < 2; ++user) cuIpcOpenMemHandle(&opened, shared, 0);
  for (int user = 0; user < 2; ++user) {
    cuIpcCloseMemHandle(opened);
    capture_lookup(stream, opened);
  }
}

void share_events() {
  CUipcEventHandle shared{};
  cuIpcGetEventHandle(&shared, handle<CUevent>(5));
  shared.reserved[0] = 6;
  CUevent opened = nullptr;
  cuIpcOpenEventHandle(&opened, shared);
}

void make_nodes_updatable() {
  CUstream stream = new_stream();
  CUdeviceptr buffer = new_buffer();
  void* arguments[] = {&buffer};
  CUlaunchAttribute attribute{.id = CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE};
  const CUlaunchConfig config{1, 1, 1, 1, 1, 1, 0, stream, &attribute, 1};
  capture(stream, [&] {
    for (const int is_updatable : {0, 1}) {
      attribute.value.deviceUpdatableKernelNode.deviceUpdatable = is_updatable;
      cuLaunchKernelEx(&config, reinterpret_cast<CUfunction>(&lookup), arguments, nullptr);
    }
  });
  cuGraphKernelNodeSetAttribute(handle<CUgraphNode>(8), CU_LAUNCH_ATTRIBUTE_PRIORITY, &attribute.value);
  cuGraphKernelNodeSetAttribute(handle<CUgraphNode>(9), attribute.id, &attribute.value);
}

void block_launches() {
  setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
  cuInit(0);
  unsetenv("CUDA_LAUNCH_BLOCKING");
  new_buffer();
}

void fail_at_work() {
  CUstream stream = new_stream();
  CUgraphNode node = nullptr;
  CUgraphNodeParams conditional{.type = CU_GRAPH_NODE_TYPE_CONDITIONAL};
  cuGraphAddNode_v2(&node, nullptr, nullptr, nullptr, 0, &conditional);
  launch(stream, 0, 0);
  cuMemcpyHtoDAsync(0, nullptr, 1, stream);
  cuGraphAddNode_v2(&node, nullptr, nullptr, nullptr, 0, nullptr);
}

void launch_with_scalars() {
  static FakeKernel scale{"scale", 4, false, sizeof(std::uint32_t)};
  struct {
    CUdeviceptr buffer = new_buffer();
    std::uint64_t zero = 0, count = 1000;
    std::uint32_t factor = 3, padding = 0xdead;
  } values;
  void* arguments[] = {&values.buffer, &values.zero, &values.count, &values.factor};
  std::size_t size = sizeof values;
  void* packed[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &values, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  cuLaunchKernel(reinterpret_cast<CUfunction>(&scale), 2, 3, 4, 5, 6, 7, 128, nullptr, arguments, nullptr);
  cuLaunchKernel(reinterpret_cast<CUfunction>(&scale), 2, 3, 4, 5, 6, 7, 128, nullptr, nullptr, packed);
}

void recapture() {
  CUstream stream = new_stream();
  capture_lookup(stream, new_buffer());
  fake_recapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL, nullptr);
}

}  // namespace

Stories call_stories() {
  return {{"physical", map_physical_memory}, {"frees", free_each_kind},       {"refusals", refuse_each_release},
          {"opened-twice", open_twice},      {"shared-events", share_events}, {"updatable", make_nodes_updatable},
          {"blocking", block_launches},      {"failures", fail_at_work},      {"scalars", launch_with_scalars},
          {"recapture", recapture}};
}
