// A test double for the Sanitizer API, in the fake driver's library. Whatever faults on a GPU faults here: running an
// executable that was not made while patched, a patched launch without data, and patching under running work or
// during a capture.
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>

#include "recorder/probes/footprints/sanitizer.h"
#include "recorder/probes/footprints/table.h"
#include "tests/recorder/fake_graphs.h"

namespace {

namespace footprints = graphlint::recorder::footprints;
namespace api = footprints::sanitizer;

api::Callback subscribed = nullptr;
std::atomic<bool> is_patched = false, announces_launches = false, announces_nodes = false;
std::atomic<int> patched_launches = 0;

CUmodule only_module() {
  CUmodule module = nullptr;
  cuFuncGetModule(&module, nullptr);
  return module;
}

api::Result set_patched(bool is_on) {
  if (cuEventQuery(nullptr) == CUDA_ERROR_NOT_READY || fake_is_capturing()) fake_fault(CUDA_ERROR_ILLEGAL_INSTRUCTION);
  is_patched = is_on;
  return api::Result::kSuccess;
}

}  // namespace

bool fake_is_patched() { return is_patched; }

void fake_load_module() {
  const char* path = std::getenv("FAKE_CUBIN");
  if (subscribed == nullptr || path == nullptr) return;
  std::ifstream file(path, std::ios::binary);
  const std::string cubin(std::istreambuf_iterator<char>(file), {});
  const api::ModuleData module{fake_context(0), only_module(), cubin.size(), cubin.data()};
  subscribed(nullptr, api::Domain::kResource, api::kModuleLoaded, &module);
}

void fake_announce(CUgraphNode_st& work, std::optional<CUgraphNode> name, std::uint64_t grid) {
  work.patch_data.reset();
  if (!is_patched || work.kernel == nullptr || !std::string_view(work.kernel->name).starts_with("_Z")) return;
  ++patched_launches;
  work.grid = grid;
  const api::NodeData node{
      nullptr,
      0,
      name.value_or(nullptr),
      CU_GRAPH_NODE_TYPE_KERNEL,
      {fake_context(0), nullptr, nullptr, only_module(), nullptr, work.kernel->name, {}, grid, &work}};
  if (name && announces_nodes) subscribed(nullptr, api::Domain::kGraphs, api::kNodeBegins, &node);
  if (!name && announces_launches) subscribed(nullptr, api::Domain::kLaunch, api::kLaunchBegins, &node.launch);
  if (!work.patch_data) fake_fault(CUDA_ERROR_ILLEGAL_ADDRESS);
}

void fake_run_patches(const CUgraphNode_st& work) {
  auto* table = static_cast<footprints::Table*>(work.patch_data.value_or(nullptr));
  if (table == nullptr) return;
  footprints::note_access(*table, static_cast<std::uint32_t>(work.grid) & table->grid_mask, footprints::Use::kWrite,
                          work.arguments.at(0), 16);
}

extern "C" {

int fake_patched_launches() { return patched_launches; }

// NOLINTBEGIN(readability-identifier-naming)
api::Result sanitizerSubscribe(void** /*subscriber*/, api::Callback callback, void* /*user*/) {
  if (std::getenv("FAKE_PROFILER") != nullptr) return api::Result::kMaxLimitReached;
  subscribed = callback;
  return api::Result::kSuccess;
}
api::Result sanitizerEnableCallback(std::uint32_t is_on, void* /*subscriber*/, api::Domain domain,
                                    std::uint32_t /*id*/) {
  if (domain != api::Domain::kResource)
    (domain == api::Domain::kLaunch ? announces_launches : announces_nodes) = is_on != 0;
  return api::Result::kSuccess;
}
api::Result sanitizerAddPatches(const void* /*image*/, CUcontext /*context*/) { return api::Result::kSuccess; }
api::Result sanitizerPatchInstructions(api::Instruction /*instruction*/, CUmodule /*module*/,
                                       const char* /*function*/) {
  return api::Result::kSuccess;
}
api::Result sanitizerPatchModule(CUmodule /*module*/) { return set_patched(true); }
api::Result sanitizerUnpatchModule(CUmodule /*module*/) { return set_patched(false); }
api::Result sanitizerSetLaunchCallbackData(void* launch, CUfunction /*function*/, void* /*stream*/, void* data) {
  static_cast<CUgraphNode_st*>(launch)->patch_data = data;
  return api::Result::kSuccess;
}
// NOLINTEND(readability-identifier-naming)
}
