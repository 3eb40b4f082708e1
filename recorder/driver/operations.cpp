#include "recorder/driver/operations.h"

#include "recorder/driver/queries.h"

namespace graphlint::recorder {
namespace {

using Direction = Region::Direction;
using Space = Region::Space;

struct Extent {
  size_t width, height, depth;
};

struct CopySide {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  size_t x, y, z, pitch, rows;
};

// An array has no addresses, so it adds no region.
void add_side(Operation& operation, const CopySide& side, Extent extent, Direction direction) {
  if (side.type == CU_MEMORYTYPE_ARRAY) return;
  const bool on_host = side.type == CU_MEMORYTYPE_HOST;
  const size_t pitch = side.pitch != 0 ? side.pitch : side.x + extent.width;
  const size_t slice_pitch = pitch * (side.rows != 0 ? side.rows : side.y + extent.height);
  operation.regions.push_back(
      {.address = (on_host ? address_of(side.host) : side.device) + side.z * slice_pitch + side.y * pitch + side.x,
       .width = extent.width,
       .direction = direction,
       .space = on_host                             ? Space::kHost
                : side.type == CU_MEMORYTYPE_DEVICE ? Space::kDevice
                                                    : Space::kUnified,
       .height = extent.height,
       .pitch = extent.height > 1 ? pitch : 0,
       .depth = extent.depth,
       .slice_pitch = extent.depth > 1 ? slice_pitch : 0});
}

Operation copy_between(const CopySide& from, const CopySide& to, Extent extent) {
  Operation operation{.kind = NodeKind::kCopy};
  add_side(operation, from, extent, Direction::kRead);
  add_side(operation, to, extent, Direction::kWrite);
  return operation;
}

template <class Copy>
Operation volume_copy(const Copy& c) {
  return copy_between({c.srcMemoryType, c.srcHost, c.srcDevice, c.srcXInBytes, c.srcY, c.srcZ, c.srcPitch, c.srcHeight},
                      {c.dstMemoryType, c.dstHost, c.dstDevice, c.dstXInBytes, c.dstY, c.dstZ, c.dstPitch, c.dstHeight},
                      {c.WidthInBytes, c.Height, c.Depth});
}

template <class Params>
Operation kernel_node(const Params& p, void* kernel) {
  return operation_of(KernelLaunch{kernel,
                                   {p.gridDimX, p.gridDimY, p.gridDimZ},
                                   {p.blockDimX, p.blockDimY, p.blockDimZ},
                                   p.sharedMemBytes,
                                   p.kernelParams,
                                   p.extra});
}

template <class Params>
Operation kernel_node(const Params& params) {
  return kernel_node(params, function_or_kernel(params));
}

template <class Params>
Operation memset_node(const Params& p) {
  const Region region{p.dst,    p.width * p.elementSize,   Direction::kWrite, Space::kUnified,
                      p.height, p.height > 1 ? p.pitch : 0};
  return {.kind = NodeKind::kMemset, .regions = {region}, .value = p.value};
}

Operation conditional_node(const CUDA_CONDITIONAL_NODE_PARAMS& params) {
  Operation operation{.kind = NodeKind::kConditional, .value = params.type};
  if (params.phGraph_out == nullptr) return operation;
  for (CUgraph body : std::span(params.phGraph_out, params.size)) operation.graphs.push_back(handle_of(body));
  return operation;
}

template <class Params, class Translate>
Operation read_node(const Query<CUgraphNode, Params*>& query, CUgraphNode node, Translate translate) {
  Params params{};
  return query(node, &params) == CUDA_SUCCESS ? translate(params) : Operation{.kind = NodeKind::kUnknown};
}

}  // namespace

NodeKind kind_of(CUgraphNodeType type) {
  return static_cast<unsigned>(type) <= CU_GRAPH_NODE_TYPE_CONDITIONAL ? static_cast<NodeKind>(type)
                                                                       : NodeKind::kUnknown;
}

Operation operation_of(const KernelLaunch& launch) {
  const KernelLayout& layout = layout_of(launch.kernel);
  return {NodeKind::kKernel, layout.id, launch.grid, launch.block, launch.shared_bytes, argument_bytes(layout, launch)};
}

Operation operation_of(const CUDA_KERNEL_NODE_PARAMS_v1& params) { return kernel_node(params, params.func); }
Operation operation_of(const CUDA_KERNEL_NODE_PARAMS_v2& params) { return kernel_node(params); }

Operation operation_of(const CUDA_MEMCPY2D& c) {
  return copy_between({c.srcMemoryType, c.srcHost, c.srcDevice, c.srcXInBytes, c.srcY, 0, c.srcPitch, 0},
                      {c.dstMemoryType, c.dstHost, c.dstDevice, c.dstXInBytes, c.dstY, 0, c.dstPitch, 0},
                      {c.WidthInBytes, c.Height, 1});
}

Operation operation_of(const CUDA_MEMCPY3D& copy) { return volume_copy(copy); }
Operation operation_of(const CUDA_MEMCPY3D_PEER& copy) { return volume_copy(copy); }

// With an array on one side the extent counts that array's elements, so the region is a lower bound.
Operation operation_of(std::span<const CUDA_MEMCPY3D_BATCH_OP> copies) {
  Operation operation{.kind = NodeKind::kCopy};
  for (const CUDA_MEMCPY3D_BATCH_OP& copy : copies) {
    for (const auto& [side, direction] : {std::pair{&copy.src, Direction::kRead}, {&copy.dst, Direction::kWrite}}) {
      if (side->type != CU_MEMCPY_OPERAND_TYPE_POINTER) continue;
      const auto& pointer = side->op.ptr;
      add_side(operation,
               {CU_MEMORYTYPE_UNIFIED, nullptr, pointer.ptr, 0, 0, 0, pointer.rowLength, pointer.layerHeight},
               {copy.extent.width, copy.extent.height, copy.extent.depth}, direction);
    }
  }
  return operation;
}

Operation operation_of(const CUDA_MEMSET_NODE_PARAMS& params) { return memset_node(params); }

Operation operation_of(const CUDA_HOST_NODE_PARAMS& params) {
  return {.kind = NodeKind::kHost, .value = address_of(params.userData)};
}

Operation operation_of(const CUDA_MEM_ALLOC_NODE_PARAMS& params) {
  return range_operation(NodeKind::kAllocation, params.dptr, params.bytesize);
}

Operation operation_of(std::span<const CUstreamBatchMemOpParams> operations) {
  Operation result{.kind = NodeKind::kMemoryOperations};
  for (const CUstreamBatchMemOpParams& operation : operations) {
    const CUstreamBatchMemOpType type = operation.operation;
    const bool narrow = type == CU_STREAM_MEM_OP_WAIT_VALUE_32 || type == CU_STREAM_MEM_OP_WRITE_VALUE_32;
    const bool wide = type == CU_STREAM_MEM_OP_WAIT_VALUE_64 || type == CU_STREAM_MEM_OP_WRITE_VALUE_64;
    if (narrow || wide) result.regions.push_back({operation.waitValue.address, wide ? 8U : 4U, Direction::kSignal});
  }
  return result;
}

Operation operation_of(const CUDA_BATCH_MEM_OP_NODE_PARAMS& params) {
  return operation_of(std::span<const CUstreamBatchMemOpParams>(params.paramArray, params.count));
}

Operation operation_of(const CUgraphNodeParams& params) {
  switch (params.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return kernel_node(params.kernel);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return volume_copy(params.memcpy.copyParams);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return memset_node(params.memset);
    case CU_GRAPH_NODE_TYPE_HOST:
      return operation_of(CUDA_HOST_NODE_PARAMS{params.host.fn, params.host.userData});
    case CU_GRAPH_NODE_TYPE_GRAPH:
      return child_operation(params.graph.graph);
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return event_operation(NodeKind::kEventWait, params.eventWait.event);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return event_operation(NodeKind::kEventRecord, params.eventRecord.event);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      return range_operation(NodeKind::kAllocation, params.alloc.dptr, params.alloc.bytesize);
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      return range_operation(NodeKind::kFree, params.free.dptr);
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      return operation_of(std::span<const CUstreamBatchMemOpParams>(params.memOp.paramArray, params.memOp.count));
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
      return conditional_node(params.conditional);
    default:
      return {.kind = kind_of(params.type)};
  }
}

Operation linear_copy(events::Address to, Space to_space, events::Address from, Space from_space, size_t bytes) {
  return {.kind = NodeKind::kCopy,
          .regions = {{from, bytes, Direction::kRead, from_space}, {to, bytes, Direction::kWrite, to_space}}};
}

Operation range_operation(NodeKind kind, events::Address address, size_t bytes) {
  return {.kind = kind, .regions = {{address, bytes, Direction::kSignal}}};
}

Operation event_operation(NodeKind kind, CUevent event) { return {.kind = kind, .event = handle_of(event)}; }

Operation child_operation(CUgraph graph) { return {.kind = NodeKind::kChildGraph, .graphs = {handle_of(graph)}}; }

Operation operation_of(CUgraphNode node) {
  const Driver& cuda = driver();
  CUgraphNodeType type{};
  if (cuda.node_type(node, &type) != CUDA_SUCCESS) return {.kind = NodeKind::kUnknown};
  const auto translate = [](const auto& params) { return operation_of(params); };
  const auto as_event = [type](CUevent event) { return event_operation(static_cast<NodeKind>(type), event); };
  switch (type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return read_node(cuda.kernel_node, node, translate);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return read_node(cuda.copy_node, node, translate);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return read_node(cuda.memset_node, node, translate);
    case CU_GRAPH_NODE_TYPE_HOST:
      return read_node(cuda.host_node, node, translate);
    case CU_GRAPH_NODE_TYPE_GRAPH:
      return read_node(cuda.child_graph, node, child_operation);
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return read_node(cuda.awaited_event, node, as_event);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return read_node(cuda.recorded_event, node, as_event);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      return read_node(cuda.allocation_node, node, translate);
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      return read_node(cuda.free_node, node,
                       [](CUdeviceptr address) { return range_operation(NodeKind::kFree, address); });
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      return read_node(cuda.memory_operations_node, node, translate);
    default:
      return {.kind = kind_of(type)};
  }
}

}  // namespace graphlint::recorder
