// The set-up steps that cases repeat. No case has its cause in here.
#pragma once
#include <cuda.h>

#include "case.cuh"

inline void note(CUresult status) { note(static_cast<cudaError_t>(status)); }
inline void require(bool condition) { note(condition ? cudaSuccess : cudaErrorUnknown); }

inline cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  TRY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

inline cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  TRY(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return event;
}

inline cudaGraph_t new_graph() {
  cudaGraph_t graph = nullptr;
  TRY(cudaGraphCreate(&graph, 0));
  return graph;
}

// The slack keeps one array's end from being the next one's start, which would make that pointer ambiguous.
inline int* new_array(int value) {
  int* array = nullptr;
  TRY(cudaMalloc(&array, kBytes + 512));
  fill<<<1, kCount>>>(array, value);
  TRY(cudaDeviceSynchronize());
  return array;
}

inline void run_after(cudaStream_t later, cudaStream_t earlier) {
  cudaEvent_t event = new_event();
  TRY(cudaEventRecord(event, earlier));
  TRY(cudaStreamWaitEvent(later, event));
}

template <class Work>
cudaGraph_t capture(cudaStream_t stream, Work work, cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
  cudaGraph_t graph = nullptr;
  TRY(cudaStreamBeginCapture(stream, mode));
  work();
  TRY(cudaGetLastError());
  TRY(cudaStreamEndCapture(stream, &graph));
  return graph;
}

template <class Work>
void capture_into(cudaGraph_t graph, cudaStream_t stream, Work work) {
  TRY(cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  work();
  TRY(cudaGetLastError());
  TRY(cudaStreamEndCapture(stream, &graph));
}

inline cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags = 0) {
  cudaGraphExec_t exec = nullptr;
  TRY(cudaGraphInstantiate(&exec, graph, flags));
  return exec;
}

inline void replay(cudaGraphExec_t exec, cudaStream_t stream) {
  TRY(cudaGraphLaunch(exec, stream));
  TRY(cudaStreamSynchronize(stream));
}

template <class Kernel>
cudaKernelNodeParams kernel_params(Kernel* kernel, void** arguments, int threads = kCount) {
  return {reinterpret_cast<void*>(kernel), dim3(1), dim3(threads), 0, arguments, nullptr};
}

inline cudaGraphNode_t add_one_node(cudaGraph_t graph, const int* in, int* out,
                                    std::initializer_list<cudaGraphNode_t> after = {}) {
  void* arguments[] = {&in, &out};
  const cudaKernelNodeParams params = kernel_params(add_one, arguments);
  cudaGraphNode_t node = nullptr;
  TRY(cudaGraphAddKernelNode(&node, graph, after.size() ? after.begin() : nullptr, after.size(), &params));
  return node;
}

// Returns the new node's bodies.
inline cudaGraph_t* add_conditional(cudaGraph_t graph, cudaGraphConditionalHandle handle,
                                    cudaGraphConditionalNodeType type, unsigned bodies,
                                    const cudaGraphNode_t* after = nullptr) {
  cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
  params.conditional.handle = handle;
  params.conditional.type = type;
  params.conditional.size = bodies;
  cudaGraphNode_t node;
  TRY(cudaGraphAddNode(&node, graph, after, nullptr, after ? 1 : 0, &params));
  return params.conditional.phGraph_out;
}

// A tenth of a second: longer than any call that the host makes meanwhile.
__global__ void linger() {
  for (long long start = clock64(); clock64() - start < 200'000'000;) {
  }
}

// 4 MiB of physical memory, which can be mapped any number of times.
struct Physical {
  static constexpr size_t kSize = 4 << 20;
  CUmemAllocationProp properties{};
  CUmemGenericAllocationHandle handle{};

  Physical() {
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    TRY(cuMemCreate(&handle, kSize, &properties, 0));
  }

  int* map() const {
    CUdeviceptr base = 0;
    const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    TRY(cuMemAddressReserve(&base, kSize, 0, 0, 0));
    TRY(cuMemMap(base, kSize, 0, handle, 0));
    TRY(cuMemSetAccess(base, kSize, &access, 1));
    return reinterpret_cast<int*>(base);
  }
};
