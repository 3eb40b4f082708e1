// The driver calls that only a probe may make, because they change something.
#pragma once

#include <array>
#include <string>

#include "recorder/core/lookup.h"
#include "recorder/driver/queries.h"

namespace graphlint::recorder::probes {

struct Commands {
  Query<CUstreamCaptureMode*> exchange_capture_mode{driver_symbol("cuThreadExchangeStreamCaptureMode")};
  Query<CUmodule*, const void*> load_module{driver_symbol("cuModuleLoadData")};
  Query<CUfunction*, CUmodule, const char*> find_function{driver_symbol("cuModuleGetFunction")};
  Query<CUfunction*, void*> function_of_kernel{driver_symbol("cuKernelGetFunction")};
  Query<CUdeviceptr, const void*, size_t, CUstream> upload{driver_symbol("cuMemcpyHtoDAsync_v2")};
  Query<CUdeviceptr, unsigned char, size_t, CUstream> fill{driver_symbol("cuMemsetD8Async")};
  Query<CUdeviceptr*, size_t> allocate{driver_symbol("cuMemAlloc_v2")};
  Query<void*, size_t, unsigned> register_memory{driver_symbol("cuMemHostRegister_v2")};
  Query<CUdeviceptr*, void*, unsigned> device_pointer{driver_symbol("cuMemHostGetDevicePointer_v2")};

  Query<CUgraphNode*, CUgraph, const CUgraphNode*, size_t, const CUDA_KERNEL_NODE_PARAMS_v2*> add_kernel_node{
      driver_symbol("cuGraphAddKernelNode_v2")};
  Query<CUgraph, const CUgraphNode*, const CUgraphNode*, const CUgraphEdgeData*, size_t> add_edges{
      driver_symbol("cuGraphAddDependencies_v2")};
  Query<CUgraphNode, const CUDA_KERNEL_NODE_PARAMS_v2*> set_kernel_node{driver_symbol("cuGraphKernelNodeSetParams_v2")};
  Query<CUgraphNode> remove_node{driver_symbol("cuGraphDestroyNode")};
  Query<CUgraph> destroy_graph{driver_symbol("cuGraphDestroy")};

  Query<CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, void**, void**>
      launch{driver_symbol("cuLaunchKernel")};
  Query<CUstream, CUstreamCaptureStatus*> is_capturing{driver_symbol("cuStreamIsCapturing")};
  Query<CUevent*, unsigned> create_event{driver_symbol("cuEventCreate")};
  Query<CUevent> query_event{driver_symbol("cuEventQuery")};
  Query<CUevent, CUstream> record_event{driver_symbol("cuEventRecord")};
  Query<CUstream, CUevent, unsigned> wait_for_event{driver_symbol("cuStreamWaitEvent")};
};

inline const Commands& commands() {
  static Lookup<Commands> found;
  return found.get([] { return Commands{}; });
}

inline std::string name_of(CUresult result) {
  const char* name = nullptr;
  driver().error_name(result, &name);
  return name != nullptr ? name : "an unknown error";
}

template <class... Arguments>
bool launch(CUfunction kernel, unsigned blocks, unsigned threads, CUstream stream, Arguments... arguments) {
  std::array<void*, sizeof...(arguments)> pointers{&arguments...};
  return commands().launch(kernel, blocks, 1, 1, threads, 1, 1, 0, stream, pointers.data(), nullptr) == CUDA_SUCCESS;
}

// On the legacy stream this also fails if a launch would break a capture, and breaks nothing itself.
inline bool runs_work_at_once(CUstream stream) {
  CUstreamCaptureStatus status{};
  return commands().is_capturing(stream, &status) == CUDA_SUCCESS && status == CU_STREAM_CAPTURE_STATUS_NONE;
}

// Lets this thread load code and pin memory without breaking any capture.
class RelaxedCaptureMode {
 public:
  RelaxedCaptureMode() { commands().exchange_capture_mode(&mode_); }
  RelaxedCaptureMode(const RelaxedCaptureMode&) = delete;
  RelaxedCaptureMode& operator=(const RelaxedCaptureMode&) = delete;
  ~RelaxedCaptureMode() { commands().exchange_capture_mode(&mode_); }

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace graphlint::recorder::probes
