// The questions that the recorder asks the driver. None of them disturbs a capture or waits for the device.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <vector>

#include "recorder/core/addresses.h"
#include "trace/events/types.h"

namespace graphlint::recorder {

// A function that an older driver lacks fails as unsupported.
template <class... Parameters>
struct Query {
  void* function = nullptr;
  CUresult operator()(Parameters... arguments) const {
    if (function == nullptr) return CUDA_ERROR_NOT_SUPPORTED;
    return reinterpret_cast<CUresult (*)(Parameters...)>(function)(arguments...);
  }
};

void* driver_symbol(const char* symbol);

// What the program would have called without the recorder: another interposer, else the driver.
void* next_driver_definition(const char* symbol);

struct Driver {
  Query<CUresult, const char**> error_name{driver_symbol("cuGetErrorName")};
  Query<unsigned*, char*, size_t*, unsigned> dump_error_log{driver_symbol("cuLogsDumpToMemory")};
  Query<CUcontext*> current_context{driver_symbol("cuCtxGetCurrent")};
  Query<CUdevice*> current_device{driver_symbol("cuCtxGetDevice")};
  Query<CUcontext, unsigned*> context_version{driver_symbol("cuCtxGetApiVersion")};
  Query<int*, CUdevice_attribute, CUdevice> device_attribute{driver_symbol("cuDeviceGetAttribute")};
  Query<unsigned, CUpointer_attribute*, void**, CUdeviceptr> pointer_attributes{
      driver_symbol("cuPointerGetAttributes")};
  Query<CUdeviceptr*, size_t*, CUdeviceptr> address_range{driver_symbol("cuMemGetAddressRange_v2")};

  Query<const char**, void*> function_name{driver_symbol("cuFuncGetName")};
  Query<const char**, void*> kernel_name{driver_symbol("cuKernelGetName")};
  Query<void*, size_t, size_t*, size_t*> function_parameter{driver_symbol("cuFuncGetParamInfo")};
  Query<void*, size_t, size_t*, size_t*> kernel_parameter{driver_symbol("cuKernelGetParamInfo")};
  Query<void**, void*> function_module{driver_symbol("cuFuncGetModule")};
  Query<void**, void*> kernel_library{driver_symbol("cuKernelGetLibrary")};

  Query<CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*, const CUgraphNode**, const CUgraphEdgeData**, size_t*>
      capture_info{driver_symbol("cuStreamGetCaptureInfo_v3")};
  Query<CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*, const CUgraphNode**, size_t*> capture_info_v2{
      driver_symbol("cuStreamGetCaptureInfo_v2")};

  Query<CUgraph, CUgraphNode*, size_t*> graph_nodes{driver_symbol("cuGraphGetNodes")};
  Query<CUgraphNode, CUgraphNode*, CUgraphEdgeData*, size_t*> dependencies{
      driver_symbol("cuGraphNodeGetDependencies_v2")};
  Query<CUgraphNode, CUgraphNode*, size_t*> dependencies_v1{driver_symbol("cuGraphNodeGetDependencies")};
  Query<CUgraphNode, CUgraphNode*, CUgraphEdgeData*, size_t*> dependents{
      driver_symbol("cuGraphNodeGetDependentNodes_v2")};
  Query<CUgraph, CUgraphNode*, CUgraphNode*, CUgraphEdgeData*, size_t*> graph_edges{
      driver_symbol("cuGraphGetEdges_v2")};
  Query<CUgraphNode*, CUgraphNode, CUgraph> find_in_clone{driver_symbol("cuGraphNodeFindInClone")};
  Query<CUgraphNode, CUgraphNodeType*> node_type{driver_symbol("cuGraphNodeGetType")};
  Query<CUgraphNode, CUDA_KERNEL_NODE_PARAMS_v2*> kernel_node{driver_symbol("cuGraphKernelNodeGetParams_v2")};
  Query<CUgraphNode, CUDA_MEMCPY3D*> copy_node{driver_symbol("cuGraphMemcpyNodeGetParams")};
  Query<CUgraphNode, CUDA_MEMSET_NODE_PARAMS*> memset_node{driver_symbol("cuGraphMemsetNodeGetParams")};
  Query<CUgraphNode, CUDA_HOST_NODE_PARAMS*> host_node{driver_symbol("cuGraphHostNodeGetParams")};
  Query<CUgraphNode, CUgraph*> child_graph{driver_symbol("cuGraphChildGraphNodeGetGraph")};
  Query<CUgraphNode, CUevent*> recorded_event{driver_symbol("cuGraphEventRecordNodeGetEvent")};
  Query<CUgraphNode, CUevent*> awaited_event{driver_symbol("cuGraphEventWaitNodeGetEvent")};
  Query<CUgraphNode, CUDA_MEM_ALLOC_NODE_PARAMS*> allocation_node{driver_symbol("cuGraphMemAllocNodeGetParams")};
  Query<CUgraphNode, CUdeviceptr*> free_node{driver_symbol("cuGraphMemFreeNodeGetParams")};
  Query<CUgraphNode, CUDA_BATCH_MEM_OP_NODE_PARAMS*> memory_operations_node{
      driver_symbol("cuGraphBatchMemOpNodeGetParams")};
};

const Driver& driver();

std::vector<CUgraphNode> nodes_of(CUgraph graph);
std::vector<events::Dependency> dependencies_of(CUgraphNode node);

inline events::StreamHandle handle_of(CUstream stream) { return events::StreamHandle{address_of(stream)}; }
inline events::EventHandle handle_of(CUevent event) { return events::EventHandle{address_of(event)}; }
inline events::GraphHandle handle_of(CUgraph graph) { return events::GraphHandle{address_of(graph)}; }
inline events::NodeHandle handle_of(CUgraphNode node) { return events::NodeHandle{address_of(node)}; }
inline events::ExecHandle handle_of(CUgraphExec exec) { return events::ExecHandle{address_of(exec)}; }

inline CUgraph driver_graph(events::GraphHandle graph) {
  return reinterpret_cast<CUgraph>(graph);  // NOLINT(performance-no-int-to-ptr)
}
inline CUgraphNode driver_node(events::NodeHandle node) {
  return reinterpret_cast<CUgraphNode>(node);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace graphlint::recorder
