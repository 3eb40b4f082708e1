// The part of NVIDIA's Sanitizer API that the probe uses. It is declared here, so that building needs none of it.
// These beginnings of its structs are the same from CUDA 12.4 on, and a test compares them with its headers.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>

namespace graphlint::recorder::footprints::sanitizer {

enum class Result : std::uint32_t { kSuccess = 0, kMaxLimitReached = 10 };

enum class Domain : std::uint32_t { kResource = 3, kLaunch = 5, kGraphs = 10 };

// Each counts within its domain.
constexpr std::uint32_t kContextEnds = 4, kModuleLoaded = 9, kModuleEnds = 10, kLaunchBegins = 1, kNodeBegins = 4;

enum class Instruction : std::uint32_t {
  kGlobalAccess = 3,
  kAsyncCopy = 14,
  kBulkLoad = 30,
  kBulkStore = 35,
  kBulkReduce = 37,
};

struct ContextData {
  CUcontext context;
};

struct ModuleData {
  CUcontext context;
  CUmodule module;
  std::size_t cubin_bytes;
  const char* cubin;
};

struct LaunchData {
  CUcontext context;
  CUstream stream;
  void* stream_handle;
  CUmodule module;
  CUfunction function;
  const char* name;
  std::uint32_t dimensions[9];
  std::uint64_t grid_id;
  void* launch_handle;
};

struct NodeData {
  CUgraphExec exec;
  std::uint32_t launch_id;
  CUgraphNode node;
  CUgraphNodeType type;
  LaunchData launch;  // of a kernel node
};

using Callback = void (*)(void* user, Domain domain, std::uint32_t id, const void* data);

struct Api {
  Result (*subscribe)(void** subscriber, Callback callback, void* user);
  Result (*enable)(std::uint32_t is_on, void* subscriber, Domain domain, std::uint32_t id);
  Result (*add_patches)(const void* image, CUcontext context);
  Result (*patch_instructions)(Instruction instruction, CUmodule module, const char* function);
  Result (*patch_module)(CUmodule module);
  Result (*unpatch_module)(CUmodule module);
  Result (*set_launch_data)(void* launch_handle, CUfunction function, void* stream_handle, const void* data);
};

}  // namespace graphlint::recorder::footprints::sanitizer
