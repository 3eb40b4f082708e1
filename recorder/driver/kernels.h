// Kernels' names and argument layouts, and the arguments of one launch.
#pragma once

#include <cuda.h>

#include <cstring>
#include <string>
#include <vector>

#include "recorder/driver/kernel_declarations.h"
#include "trace/events/events.h"

namespace graphlint::recorder {

struct KernelLayout {
  events::KernelId id{};
  std::vector<events::KernelDefined::Parameter> parameters;
  std::vector<bool> is_no_pointer;  // for each parameter: its compiler says that it is a number, or unused
  std::string name;
  std::vector<events::Declaration> declarations;
};

struct KernelLaunch {
  void* kernel = nullptr;  // a CUfunction or a CUkernel: the runtime passes one as the other
  events::Dim3 grid{}, block{};
  unsigned shared_bytes = 0;
  void** arguments = nullptr;
  void** extra = nullptr;
};

// Of a kernel node's parameters.
template <class Params>
void* function_or_kernel(const Params& params) {
  return params.func != nullptr ? static_cast<void*>(params.func) : params.kern;
}

inline bool makes_updatable(CUlaunchAttributeID id, const CUlaunchAttributeValue& value) {
  return id == CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE && value.deviceUpdatableKernelNode.deviceUpdatable != 0;
}

// Only for a kernel that the driver has just accepted.
const KernelLayout& layout_of(void* kernel);

namespace locked {
const KernelLayout& layout_of(events::KernelId id);

// Of a kernel node, the whole arguments that may be addresses. The padding of a struct is full of stale ones.
template <class Visit>
void for_each_whole_address(const events::Operation& operation, Visit visit) {
  if (operation.kind != events::NodeKind::kKernel) return;
  const KernelLayout& layout = layout_of(operation.kernel);
  for (std::size_t index = 0; index < layout.parameters.size(); ++index) {
    const auto [offset, size] = layout.parameters[index];
    events::Address word = 0;
    if (layout.is_no_pointer[index] || size != sizeof word || offset + size > operation.parameters.size()) continue;
    std::memcpy(&word, operation.parameters.data() + offset, sizeof word);
    visit(word);
  }
}
}  // namespace locked

// After an unload, when the driver may hand the same handles out for other kernels.
void forget_kernels();

// Returns the modules and functions that were known to be its parts.
std::vector<void*> forget_module(void* module);

// Replaces what is declared for a module's kernels, and returns what was.
KernelDeclarations declare_kernels(void* module, KernelDeclarations declarations);

// Unloading a library takes its modules and functions with it.
void note_library_module(void* module, void* library);
void note_kernel_function(void* function, void* kernel);

std::string argument_bytes(const KernelLayout& layout, const KernelLaunch& launch);

// Fills in the aligned words that lie near memory that the program has allocated, and the other small arguments.
void collect_arguments(const KernelLayout& layout, const KernelLaunch& launch, events::KernelLaunched& launched);

// Adds the other words of small structs, which only a comparison of values needs.
void collect_struct_members(const KernelLayout& layout, const KernelLaunch& launch, events::KernelLaunched& launched);

}  // namespace graphlint::recorder
