// Translates the driver's many descriptions of work into one.
#pragma once

#include <cuda.h>

#include <span>
#include <vector>

#include "recorder/driver/kernels.h"
#include "trace/events/types.h"

namespace graphlint::recorder {

using events::NodeKind;
using events::Operation;
using events::Region;

NodeKind kind_of(CUgraphNodeType type);

Operation operation_of(const KernelLaunch& launch);
Operation operation_of(const CUDA_KERNEL_NODE_PARAMS_v1& params);
Operation operation_of(const CUDA_KERNEL_NODE_PARAMS_v2& params);
Operation operation_of(const CUDA_MEMCPY2D& copy);
Operation operation_of(const CUDA_MEMCPY3D& copy);
Operation operation_of(const CUDA_MEMCPY3D_PEER& copy);
Operation operation_of(std::span<const CUDA_MEMCPY3D_BATCH_OP> copies);
Operation operation_of(const CUDA_MEMSET_NODE_PARAMS& params);
Operation operation_of(const CUDA_HOST_NODE_PARAMS& params);
Operation operation_of(const CUDA_MEM_ALLOC_NODE_PARAMS& params);
Operation operation_of(std::span<const CUstreamBatchMemOpParams> operations);
Operation operation_of(const CUDA_BATCH_MEM_OP_NODE_PARAMS& params);
Operation operation_of(const CUgraphNodeParams& params);

Operation linear_copy(events::Address to, Region::Space to_space, events::Address from, Region::Space from_space,
                      size_t bytes);
Operation range_operation(NodeKind kind, events::Address address, size_t bytes = 0);
Operation event_operation(NodeKind kind, CUevent event);
Operation child_operation(CUgraph graph);

// Reads a node back. A conditional node's bodies are known only when it is made.
Operation operation_of(CUgraphNode node);

}  // namespace graphlint::recorder
