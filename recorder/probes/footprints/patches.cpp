#include "recorder/probes/footprints/patches.h"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <string>
#include <utility>

#include "recorder/core/session.h"
#include "recorder/core/symbols.h"
#include "recorder/probes/commands.h"
#include "recorder/probes/footprints/machine_code.h"
#include "recorder/probes/footprints/pending.h"
#include "recorder/probes/footprints/sanitizer.h"
#include "trace/events/raw_log.h"

namespace graphlint::recorder::footprints {
namespace {

using sanitizer::Domain;
using sanitizer::Instruction;
using sanitizer::Result;

// PTX in a fat binary, since only that can carry the option that makes the driver compile it as a patch.
alignas(8) constexpr unsigned char kPatchImage[] = {
#include "recorder/probes/footprints/patch_image.inc"
};

struct LoadedModule {
  CUcontext context = nullptr;
  ModuleCode code;
  bool can_be_patched = true;
};

struct Patches {
  std::unordered_map<CUmodule, LoadedModule> loaded;
  Modules patched;
  std::unordered_map<CUcontext, bool> have_loaded_in;
};

constinit sanitizer::Api api{};
constinit void* subscriber = nullptr;
constinit std::atomic<unsigned> subscribed_generation = UINT32_MAX;

// The callbacks take it under the driver's locks, so the driver is never called with it.
constinit std::mutex patches_mutex;
__thread Aim* threads_aim = nullptr;

// A patched kernel that is given no data takes garbage for it.
void give_data(const sanitizer::LaunchData& launch, CUgraphNode node) {
  Aim* aim = threads_aim != nullptr && threads_aim->context == launch.context ? threads_aim : nullptr;
  api.set_launch_data(launch.launch_handle, launch.function, launch.stream_handle,
                      aim != nullptr ? pointer_to<const void>(aim->table) : nullptr);
  if (aim == nullptr || launch.name == nullptr) return;
  const std::lock_guard lock(patches_mutex);
  Patches& patches = process_state<Patches>();
  if (patches.patched.contains(launch.module))
    aim->kernels[node] = {launch.grid_id, patches.loaded[launch.module].code.traits_of(launch.name)};
}

void note_resource(std::uint32_t id, const void* data) {
  if (id == sanitizer::kModuleLoaded) {
    const auto& module = *static_cast<const sanitizer::ModuleData*>(data);
    ModuleCode code({module.cubin, module.cubin != nullptr ? module.cubin_bytes : 0});
    const std::lock_guard lock(patches_mutex);
    process_state<Patches>().loaded[module.module] = {module.context, std::move(code)};
    return;
  }
  if (id != sanitizer::kContextEnds && id != sanitizer::kModuleEnds) return;
  CUcontext context = static_cast<const sanitizer::ContextData*>(data)->context;
  if (id == sanitizer::kContextEnds) forget_work_in(context);
  const std::lock_guard lock(patches_mutex);
  Patches& patches = process_state<Patches>();
  if (id == sanitizer::kModuleEnds) {
    patches.loaded.erase(static_cast<const sanitizer::ModuleData*>(data)->module);
  } else {
    std::erase_if(patches.loaded, [context](const auto& entry) { return entry.second.context == context; });
    patches.have_loaded_in.erase(context);
  }
  std::erase_if(patches.patched, [&patches](CUmodule module) { return !patches.loaded.contains(module); });
}

// Some come that were never enabled.
void on_callback(void* /*user*/, Domain domain, std::uint32_t id, const void* data) {
  const KeptErrno kept;
  if (domain == Domain::kResource) return note_resource(id, data);
  if (domain == Domain::kLaunch && id == sanitizer::kLaunchBegins)
    return give_data(*static_cast<const sanitizer::LaunchData*>(data), nullptr);
  if (domain != Domain::kGraphs || id != sanitizer::kNodeBegins) return;
  const auto& node = *static_cast<const sanitizer::NodeData*>(data);
  if (node.type == CU_GRAPH_NODE_TYPE_KERNEL) give_data(node.launch, node.node);
}

// They slow every launch, so they are on only while something is patched.
void enable_launch_callbacks(bool is_on) {
  api.enable(is_on ? 1 : 0, subscriber, Domain::kLaunch, sanitizer::kLaunchBegins);
  api.enable(is_on ? 1 : 0, subscriber, Domain::kGraphs, sanitizer::kNodeBegins);
}

std::string with_code(Result result) { return " (error " + std::to_string(static_cast<unsigned>(result)) + ")"; }

// Returns why not, or nothing.
std::string try_to_subscribe() {
  const char* path = getenv(events::kSanitizerVariable);
  void* library = dlopen(path != nullptr ? path : events::kSanitizerLibrary, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return dlerror();
  const auto find = [library]<class Function>(Function& function, const char* name) {
    return (function = reinterpret_cast<Function>(libc_dlsym()(library, name))) != nullptr;
  };
  if (!(find(api.subscribe, "sanitizerSubscribe") && find(api.enable, "sanitizerEnableCallback") &&
        find(api.add_patches, "sanitizerAddPatches") && find(api.patch_instructions, "sanitizerPatchInstructions") &&
        find(api.patch_module, "sanitizerPatchModule") && find(api.unpatch_module, "sanitizerUnpatchModule") &&
        find(api.set_launch_data, "sanitizerSetLaunchCallbackData")))
    return dlerror();
  if (const Result result = api.subscribe(&subscriber, on_callback, nullptr); result != Result::kSuccess) {
    return result == Result::kMaxLimitReached ? "a profiler or another tool holds NVIDIA's callback interface"
                                              : "NVIDIA's Sanitizer API refused it" + with_code(result);
  }
  for (const std::uint32_t id : {sanitizer::kContextEnds, sanitizer::kModuleLoaded, sanitizer::kModuleEnds})
    api.enable(1, subscriber, Domain::kResource, id);
  return "";
}

bool load_patches_into(CUcontext context) {
  std::unique_lock lock(patches_mutex);
  auto& have_loaded_in = process_state<Patches>().have_loaded_in;
  if (const auto known = have_loaded_in.find(context); known != have_loaded_in.end()) return known->second;
  lock.unlock();
  const Result result = api.add_patches(kPatchImage, context);
  if (result != Result::kSuccess)
    report_blind_spot("the footprints probe's patches did not load" + with_code(result), Loss::kIncomplete);
  lock.lock();
  return have_loaded_in[context] = result == Result::kSuccess;
}

bool is_too_large(CUmodule module) {
  constexpr std::size_t kMostFunctionBytes = 8 << 20;
  const std::lock_guard lock(patches_mutex);
  return process_state<Patches>().loaded[module].code.function_bytes() > kMostFunctionBytes;
}

bool patch_one(CUmodule module) {
  if (is_too_large(module)) {
    report_blind_spot("the footprints probe leaves out modules with over 8 MiB of device functions, such as NCCL's");
    return false;
  }
  Result result = api.patch_instructions(Instruction::kGlobalAccess, module, "graphlint_access");
  for (const auto& [instruction, function] : {std::pair(Instruction::kAsyncCopy, "graphlint_async_copy"),
                                              {Instruction::kBulkLoad, "graphlint_bulk_load"},
                                              {Instruction::kBulkStore, "graphlint_bulk_store"},
                                              {Instruction::kBulkReduce, "graphlint_bulk_reduce"}}) {
    if (result == Result::kSuccess && api.patch_instructions(instruction, module, function) != Result::kSuccess)
      report_blind_spot("this version of NVIDIA's Sanitizer API hides some copies between global and shared memory");
  }
  if (result == Result::kSuccess) result = api.patch_module(module);
  if (result != Result::kSuccess)
    report_blind_spot("the footprints probe could not patch a module" + with_code(result));
  return result == Result::kSuccess;
}

// Null if it is patched already, or cannot be.
CUcontext context_to_patch(CUmodule module) {
  const std::lock_guard lock(patches_mutex);
  const Patches& patches = process_state<Patches>();
  const auto found = patches.loaded.find(module);
  const bool is_due =
      found != patches.loaded.end() && found->second.can_be_patched && !patches.patched.contains(module);
  return is_due ? found->second.context : nullptr;
}

}  // namespace

void subscribe() {
  static constinit std::once_flag once;
  std::call_once(once, [] {
    const std::string trouble = try_to_subscribe();
    if (trouble.empty()) subscribed_generation = process_generation();
    if (!trouble.empty()) report_blind_spot("the footprints probe did not start: " + trouble, Loss::kIncomplete);
  });
}

// A forked child has neither CUDA nor the threads that may have held the locks.
bool is_subscribed() { return subscribed_generation.load(std::memory_order_acquire) == process_generation(); }

CUmodule module_of(void* kernel) {
  const char* name = nullptr;
  auto* function = static_cast<CUfunction>(kernel);
  if (kernel == nullptr || (driver().function_name(&name, kernel) != CUDA_SUCCESS &&
                            probes::commands().function_of_kernel(&function, kernel) != CUDA_SUCCESS))
    return nullptr;
  void* module = nullptr;
  driver().function_module(&module, function);
  return static_cast<CUmodule>(module);
}

bool is_patched(CUmodule module) {
  const std::lock_guard lock(patches_mutex);
  return process_state<Patches>().patched.contains(module);
}

bool is_any_patched() {
  const std::lock_guard lock(patches_mutex);
  return !process_state<Patches>().patched.empty();
}

bool can_patch_any(const Modules& modules) {
  return std::ranges::any_of(modules, [](CUmodule module) { return context_to_patch(module) != nullptr; });
}

void patch(const Modules& modules) {
  const probes::RelaxedCaptureMode relaxed;
  for (CUmodule module : modules) {
    CUcontext context = context_to_patch(module);
    if (context == nullptr) continue;
    if (!is_any_patched()) enable_launch_callbacks(true);
    if (!load_patches_into(context) || !patch_one(module)) {
      never_patch({module});
      continue;
    }
    const std::lock_guard lock(patches_mutex);
    process_state<Patches>().patched.insert(module);
  }
}

void unpatch_all() {
  const probes::RelaxedCaptureMode relaxed;
  std::unique_lock lock(patches_mutex);
  Modules modules = std::exchange(process_state<Patches>().patched, {});
  lock.unlock();
  std::erase_if(modules, [](CUmodule module) { return api.unpatch_module(module) == Result::kSuccess; });
  if (modules.empty()) enable_launch_callbacks(false);
  lock.lock();
  process_state<Patches>().patched = std::move(modules);
}

void never_patch(const Modules& modules) {
  const std::lock_guard lock(patches_mutex);
  auto& loaded = process_state<Patches>().loaded;
  for (CUmodule module : modules) {
    if (const auto found = loaded.find(module); found != loaded.end()) found->second.can_be_patched = false;
  }
}

Aim::Aim(CUdeviceptr table_address) : table(table_address) {
  driver().current_context(&context);
  threads_aim = this;
}

Aim::~Aim() { threads_aim = nullptr; }

}  // namespace graphlint::recorder::footprints
