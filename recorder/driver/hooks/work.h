// Hooks for launches, copies and memsets: work that either runs at once or becomes a node.
#pragma once

#include "recorder/core/threads.h"
#include "recorder/driver/call.h"
#include "recorder/driver/captures.h"
#include "recorder/driver/listeners.h"
#include "recorder/driver/operations.h"
#include "recorder/driver/pinned_reads.h"
#include "recorder/driver/steps.h"

namespace graphlint::recorder::hooks {

using Role = events::CallRole;
using Space = Region::Space;

inline void log_work(DriverCall& call, Operation operation, bool synchronous_api = false) {
  listeners::on_work();
  CUstream stream = call.subject().stream;
  if (const auto capture = capture_of(stream)) return log_captured_nodes(call.site(), *capture, std::move(operation));
  const events::WorkIssued issued{call.eager_site(), handle_of(stream), operation.kind, std::move(operation.regions),
                                  synchronous_api};
  if (issued.kind == NodeKind::kCopy) pinned_reads::before_copy(issued);
  log(issued);
  listeners::on_eager_work(stream, issued);
}

inline void log_kernel(DriverCall& call, const KernelLaunch& launch) {
  listeners::on_work();
  CUstream stream = call.subject().stream;
  if (const auto capture = capture_of(stream)) return log_captured_nodes(call.site(), *capture, operation_of(launch));
  const KernelLayout& layout = layout_of(launch.kernel);
  events::KernelLaunched& launched =
      thread_state<events::KernelLaunched>();  // reused, so that its lists keep their room
  launched.call = call.eager_site();
  launched.stream = handle_of(stream);
  launched.kernel = layout.id;
  launched.grid = launch.grid;
  launched.block = launch.block;
  launched.shared_bytes = launch.shared_bytes;
  collect_arguments(layout, launch, launched);
  if (steps::takes_launch() || listeners::wants_tensors()) collect_struct_members(layout, launch, launched);
  log(launched);
  listeners::on_eager_work(stream, launch);
}

// True if the call succeeded and is being recorded.
template <class... Arguments>
bool forward_kernel(DriverCall& call, const KernelLaunch& launch, Arguments... arguments) {
  bool has_succeeded = false;
  const auto run = [&] {
    has_succeeded = call.forward(arguments...);
    if (has_succeeded) log_kernel(call, launch);
    return has_succeeded;
  };
  if (!listeners::wants_to_run_calls() || !call.is_recorded()) return run();
  listeners::run_kernel(call.subject().stream, launch, std::cref(run));
  return has_succeeded;
}

// Many calls exist twice: synchronous on the default stream, and with a stream as one more argument.
template <class... Stream>
CUstream stream_among(Stream... stream) {
  CUstream found = nullptr;
  ((found = stream), ...);
  return found;
}

template <NodeKind kKind, class Describe, class... Arguments>
CUresult issue(CUstream stream, bool synchronous_api, Describe describe, Arguments... arguments) {
  DriverCall call(Role::kWork, {.work = kKind});
  const steps::Waiting waiting(kKind == NodeKind::kCopy);
  call.on(stream);
  if (call.forward(arguments...)) log_work(call, describe(), synchronous_api);
  return call.finish();
}

// `Extra` is void** for cuLaunchKernel, and nothing for a cooperative launch.
template <class... Extra>
CUresult launch_kernel(void* kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                       unsigned block_y, unsigned block_z, unsigned shared, CUstream stream, void** arguments,
                       Extra... extra) {
  DriverCall call(Role::kWork, {.work = NodeKind::kKernel});
  call.on(stream);
  const KernelLaunch launch{kernel, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared, arguments, extra...};
  forward_kernel(call, launch, kernel, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared, stream, arguments,
                 extra...);
  return call.finish();
}

inline void log_captured_as_updatable(CUstream stream) {
  if (const auto capture = capture_of(stream)) {
    for (CUgraphNode node : capture->frontier) log(events::NodeMadeUpdatable{handle_of(node)});
  }
}

// A launch can also record an event by itself, when its blocks start or signal.
inline void log_launch_attributes(CUstream stream, std::span<const CUlaunchAttribute> attributes) {
  for (const CUlaunchAttribute& attribute : attributes) {
    if (makes_updatable(attribute.id, attribute.value)) log_captured_as_updatable(stream);
    const bool programmatic = attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT;
    if (!programmatic && attribute.id != CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT) continue;
    CUevent event =
        programmatic ? attribute.value.programmaticEvent.event : attribute.value.launchCompletionEvent.event;
    const auto capture = capture_of(stream);
    log(events::EventRecorded{handle_of(event), handle_of(stream), capture ? capture->id : events::CaptureId::kNone});
  }
}

inline CUresult launch_kernel_ex(const CUlaunchConfig* config, void* kernel, void** arguments, void** extra) {
  DriverCall call(Role::kWork, {.work = NodeKind::kKernel});
  CUstream stream = call.on(config != nullptr ? config->hStream : nullptr);
  if (config == nullptr) {
    call.forward(config, kernel, arguments, extra);
    return call.finish();
  }
  const KernelLaunch launch{kernel,
                            {config->gridDimX, config->gridDimY, config->gridDimZ},
                            {config->blockDimX, config->blockDimY, config->blockDimZ},
                            config->sharedMemBytes,
                            arguments,
                            extra};
  if (forward_kernel(call, launch, config, kernel, arguments, extra))
    log_launch_attributes(stream, {config->attrs, config->numAttrs});
  return call.finish();
}

inline CUresult launch_on_devices(CUDA_LAUNCH_PARAMS* launches, unsigned count, unsigned flags) {
  DriverCall call(Role::kWork, {.work = NodeKind::kKernel});
  if (call.forward(launches, count, flags)) {
    for (const CUDA_LAUNCH_PARAMS& launch : std::span(launches, count)) {
      call.on(launch.hStream);
      log_kernel(call, {launch.function,
                        {launch.gridDimX, launch.gridDimY, launch.gridDimZ},
                        {launch.blockDimX, launch.blockDimY, launch.blockDimZ},
                        launch.sharedMemBytes,
                        launch.kernelParams});
    }
  }
  return call.finish();
}

template <class... Flags>
CUresult launch_host_function(CUstream stream, CUhostFn function, void* data, Flags... flags) {
  const auto describe = [=] { return operation_of(CUDA_HOST_NODE_PARAMS{function, data}); };
  return issue<NodeKind::kHost>(stream, false, describe, stream, function, data, flags...);
}

template <Space kTo, Space kFrom, class... Stream>
CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t bytes, Stream... stream) {
  const auto describe = [=] { return linear_copy(to, kTo, from, kFrom, bytes); };
  return issue<NodeKind::kCopy>(stream_among(stream...), sizeof...(stream) == 0, describe, to, from, bytes, stream...);
}

inline CUresult copy_with_attributes(CUdeviceptr to, CUdeviceptr from, size_t bytes, void* attributes,
                                     CUstream stream) {
  const auto describe = [=] { return linear_copy(to, Space::kUnified, from, Space::kUnified, bytes); };
  return issue<NodeKind::kCopy>(stream, false, describe, to, from, bytes, attributes, stream);
}

template <class... Stream>
CUresult copy_peer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t bytes,
                   Stream... stream) {
  const auto describe = [=] { return linear_copy(to, Space::kDevice, from, Space::kDevice, bytes); };
  return issue<NodeKind::kCopy>(stream_among(stream...), sizeof...(stream) == 0, describe, to, to_context, from,
                                from_context, bytes, stream...);
}

template <Space kFrom, class... Stream>
CUresult copy_to_array(CUarray to, size_t offset, CUdeviceptr from, size_t bytes, Stream... stream) {
  const auto describe = [=] {
    return Operation{.kind = NodeKind::kCopy, .regions = {{from, bytes, Region::Direction::kRead, kFrom}}};
  };
  return issue<NodeKind::kCopy>(stream_among(stream...), sizeof...(stream) == 0, describe, to, offset, from, bytes,
                                stream...);
}

template <Space kTo, class... Stream>
CUresult copy_from_array(CUdeviceptr to, CUarray from, size_t offset, size_t bytes, Stream... stream) {
  const auto describe = [=] {
    return Operation{.kind = NodeKind::kCopy, .regions = {{to, bytes, Region::Direction::kWrite, kTo}}};
  };
  return issue<NodeKind::kCopy>(stream_among(stream...), sizeof...(stream) == 0, describe, to, from, offset, bytes,
                                stream...);
}

inline CUresult copy_between_arrays(CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t bytes) {
  return issue<NodeKind::kCopy>(
      nullptr, true, [] { return Operation{.kind = NodeKind::kCopy}; }, to, to_offset, from, from_offset, bytes);
}

template <class Copy, class... Stream>
CUresult copy_described(const Copy* copy, Stream... stream) {
  return issue<NodeKind::kCopy>(
      stream_among(stream...), sizeof...(stream) == 0, [=] { return operation_of(*copy); }, copy, stream...);
}

// The last of `Rest` is the stream; CUDA 12 has an out-parameter before it.
template <class... Rest>
CUresult copy_batch(CUdeviceptr* to, CUdeviceptr* from, size_t* sizes, size_t count, void* attributes, size_t* indices,
                    size_t attribute_count, Rest... rest) {
  const auto describe = [=] {
    Operation batch{.kind = NodeKind::kCopy};
    for (size_t index = 0; index < count; ++index) {
      batch.regions.push_back({from[index], sizes[index], Region::Direction::kRead});
      batch.regions.push_back({to[index], sizes[index], Region::Direction::kWrite});
    }
    return batch;
  };
  return issue<NodeKind::kCopy>(std::get<CUstream>(std::tuple(rest...)), false, describe, to, from, sizes, count,
                                attributes, indices, attribute_count, rest...);
}

template <class... Rest>
CUresult copy_volume_batch(size_t count, const CUDA_MEMCPY3D_BATCH_OP* copies, Rest... rest) {
  const auto describe = [=] { return operation_of(std::span(copies, count)); };
  return issue<NodeKind::kCopy>(std::get<CUstream>(std::tuple(rest...)), false, describe, count, copies, rest...);
}

inline CUresult copy_volume_with_attributes(const CUDA_MEMCPY3D_BATCH_OP* copy, cuuint64_t flags, CUstream stream) {
  return issue<NodeKind::kCopy>(
      stream, false, [=] { return operation_of(std::span(copy, 1)); }, copy, flags, stream);
}

inline CUresult decompress_batch(CUmemDecompressParams* jobs, size_t count, unsigned flags, size_t* failed,
                                 CUstream stream) {
  const auto describe = [=] {
    Operation batch{.kind = NodeKind::kCopy};
    for (const CUmemDecompressParams& job : std::span(jobs, count)) {
      batch.regions.push_back({address_of(job.src), job.srcNumBytes, Region::Direction::kRead, Space::kDevice});
      batch.regions.push_back({address_of(job.dst), job.dstNumBytes, Region::Direction::kWrite, Space::kDevice});
    }
    return batch;
  };
  return issue<NodeKind::kCopy>(stream, false, describe, jobs, count, flags, failed, stream);
}

template <class Element, class... Stream>
CUresult memset(CUdeviceptr to, Element value, size_t count, Stream... stream) {
  const auto describe = [=] { return operation_of(CUDA_MEMSET_NODE_PARAMS{to, 0, value, sizeof value, count, 1}); };
  return issue<NodeKind::kMemset>(stream_among(stream...), sizeof...(stream) == 0, describe, to, value, count,
                                  stream...);
}

template <class Element, class... Stream>
CUresult memset_2d(CUdeviceptr to, size_t pitch, Element value, size_t width, size_t height, Stream... stream) {
  const auto describe = [=] {
    return operation_of(CUDA_MEMSET_NODE_PARAMS{to, pitch, value, sizeof value, width, height});
  };
  return issue<NodeKind::kMemset>(stream_among(stream...), sizeof...(stream) == 0, describe, to, pitch, value, width,
                                  height, stream...);
}

template <class Value>
CUresult stream_value(CUstream stream, CUdeviceptr address, Value value, unsigned flags) {
  const auto describe = [=] { return range_operation(NodeKind::kMemoryOperations, address, sizeof value); };
  return issue<NodeKind::kMemoryOperations>(stream, false, describe, stream, address, value, flags);
}

inline CUresult stream_value_batch(CUstream stream, unsigned count, const CUstreamBatchMemOpParams* operations,
                                   unsigned flags) {
  return issue<NodeKind::kMemoryOperations>(
      stream, false, [=] { return operation_of(std::span(operations, count)); }, stream, count, operations, flags);
}

template <NodeKind kKind>
CUresult semaphores(const void* semaphores, const void* params, unsigned count, CUstream stream) {
  return issue<kKind>(
      stream, false, [] { return Operation{.kind = kKind}; }, semaphores, params, count, stream);
}

}  // namespace graphlint::recorder::hooks
