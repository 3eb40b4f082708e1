// The subscription to the Sanitizer API, and which modules are patched.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <set>
#include <unordered_map>

#include "trace/events/types.h"

namespace graphlint::recorder::footprints {

// It must come before CUDA starts. If it fails, the recording is incomplete.
void subscribe();
bool is_subscribed();

using Modules = std::set<CUmodule>;

// Of a CUfunction, or of a CUkernel in the current context. Null if it is neither.
CUmodule module_of(void* kernel);

bool is_patched(CUmodule module);
bool is_any_patched();

// Whether patch() would try to change any of them.
bool can_patch_any(const Modules& modules);

// These two change code in place and wait for the whole context, so they are only for when that is at rest.
void patch(const Modules& modules);
void unpatch_all();

void never_patch(const Modules& modules);

// While one lives, the patched kernels that its thread launches write to this table. All others write nowhere.
class Aim {
 public:
  struct Kernel {
    std::uint64_t grid_id = 0;
    events::CodeTraits code{};
  };

  explicit Aim(CUdeviceptr table_address);
  Aim(const Aim&) = delete;
  Aim& operator=(const Aim&) = delete;
  ~Aim();

  const CUdeviceptr table;
  CUcontext context = nullptr;
  std::unordered_map<CUgraphNode, Kernel> kernels;  // an eager one has no node
};

}  // namespace graphlint::recorder::footprints
