// The driver calls that only a probe may make, because they change something.
#pragma once

#include <string>

#include "recorder/core/lookup.h"
#include "recorder/driver/queries.h"

namespace graphlint::recorder::probes {

struct Commands {
  Query<CUstreamCaptureMode*> exchange_capture_mode{driver_symbol("cuThreadExchangeStreamCaptureMode")};
  Query<CUmodule*, const void*> load_module{driver_symbol("cuModuleLoadData")};
  Query<CUfunction*, CUmodule, const char*> find_function{driver_symbol("cuModuleGetFunction")};
  Query<CUdeviceptr*, size_t> allocate{driver_symbol("cuMemAlloc_v2")};
  Query<void*, size_t, unsigned> register_memory{driver_symbol("cuMemHostRegister_v2")};
  Query<CUdeviceptr*, void*, unsigned> device_pointer{driver_symbol("cuMemHostGetDevicePointer_v2")};

  Query<CUgraphNode*, CUgraph, const CUgraphNode*, size_t, const CUDA_KERNEL_NODE_PARAMS_v2*> add_kernel_node{
      driver_symbol("cuGraphAddKernelNode_v2")};
  Query<CUgraph, const CUgraphNode*, const CUgraphNode*, const CUgraphEdgeData*, size_t> add_edges{
      driver_symbol("cuGraphAddDependencies_v2")};
  Query<CUgraphNode, const CUDA_KERNEL_NODE_PARAMS_v2*> set_kernel_node{driver_symbol("cuGraphKernelNodeSetParams_v2")};
  Query<CUgraphNode> remove_node{driver_symbol("cuGraphDestroyNode")};

  Query<CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, void**, void**>
      launch{driver_symbol("cuLaunchKernel")};
  Query<CUstream, CUstreamCaptureStatus*> is_capturing{driver_symbol("cuStreamIsCapturing")};
  Query<CUevent*, unsigned> create_event{driver_symbol("cuEventCreate")};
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
