#include "tests/recorder/fake_driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "recorder/cpu/processor.h"
#include "tests/recorder/fake_graphs.h"

struct CUctx_st {
  int device;
};
struct CUstream_st {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  cuuint64_t capture = 0;
  CUgraph graph = nullptr;
  std::vector<CUgraphNode> frontier;
};

namespace {

constexpr CUdeviceptr kFirstAddress = 0x300000000, kStride = 1 << 20, kLastAddress = 0x700000000;

std::array<CUctx_st, 2> contexts{{{0}, {1}}};
thread_local CUcontext current_context = contexts.data();
thread_local CUstream_st per_thread_stream;
std::atomic<cuuint64_t> captures = 0, ended_captures = 0;
std::atomic<int> synchronizations = 0;
std::atomic<bool> hangs = false;
std::mutex memory_mutex;
std::set<CUdeviceptr> allocated;
std::map<CUdeviceptr, size_t> real_memory;
std::set<CUmemGenericAllocationHandle> physical_handles;
std::map<CUdeviceptr, CUmemGenericAllocationHandle> mappings;
std::atomic<bool> refuses_next = false;
std::string error_log;

CUresult unless_refused() { return fake_is_refused() ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS; }

CUresult fail(const std::string& entry_point, const std::string& reason) {
  const std::lock_guard lock(memory_mutex);
  const std::string start = "[12:46:23.854][" + std::to_string(pthread_self()) + "][CUDA][E] ";
  error_log += start + reason + "\n[12:46:23.854][1][CUDA][E] Another thread's trouble\n" + start +
               "Returning 1 (CUDA_ERROR_INVALID_VALUE) from " + entry_point + "\n";
  return CUDA_ERROR_INVALID_VALUE;
}

// Null for the legacy stream.
CUstream resolve(CUstream stream) {
  return stream == CU_STREAM_PER_THREAD ? &per_thread_stream : stream == CU_STREAM_LEGACY ? nullptr : stream;
}

CUstream per_thread(CUstream stream) { return stream != nullptr ? stream : CU_STREAM_PER_THREAD; }

bool has_real_memory() {
  static const bool has = std::getenv("FAKE_REAL_MEMORY") != nullptr;
  return has;
}

void* pointer_to(std::uint64_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

CUresult enqueue(CUstream handle, CUgraphNodeType type, const FakeKernel* kernel = nullptr,
                 void** arguments = nullptr) {
  CUstream stream = resolve(handle);
  CUgraphNode_st work{type, {}};
  if (fake_body_of(kernel) != nullptr) work = {type, {}, nullptr, kernel, fake_words_of(*kernel, arguments)};
  if (stream == nullptr || stream->status == CU_STREAM_CAPTURE_STATUS_NONE) {
    fake_announce(work, std::nullopt, 1);
    if (work.kernel != nullptr) fake_submit([work] { fake_run(work); });
    return CUDA_SUCCESS;
  }
  if (stream->status == CU_STREAM_CAPTURE_STATUS_INVALIDATED) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  work.dependencies = stream->frontier;
  work.owner = stream->graph;
  stream->frontier = {&stream->graph->nodes.emplace_back(std::move(work))};
  return CUDA_SUCCESS;
}

// Takes the places of its two addresses.
CUresult copy(void* to, void* from, size_t size, CUstream stream) {
  static const FakeKernel kCopy{"copy", 3};
  static std::once_flag once;
  std::call_once(once, [] {
    if (!has_real_memory()) return;
    fake_define(&kCopy,
                [](const std::uint64_t* words) { std::memmove(pointer_to(words[0]), pointer_to(words[1]), words[2]); });
  });
  std::array<void*, 3> arguments{to, from, &size};
  return enqueue(stream, CU_GRAPH_NODE_TYPE_MEMCPY, &kCopy, arguments.data());
}

CUresult name_of(const char** name, void* handle, bool as_library_kernel) {
  const auto* kernel = static_cast<const FakeKernel*>(handle);
  if (kernel->is_library_kernel != as_library_kernel) return CUDA_ERROR_INVALID_HANDLE;
  *name = kernel->name;
  return CUDA_SUCCESS;
}

CUresult parameter_of(void* handle, size_t index, size_t* offset, size_t* size) {
  const auto* kernel = static_cast<const FakeKernel*>(handle);
  if (index >= kernel->argument_count) return CUDA_ERROR_INVALID_VALUE;
  *size = index + 1 == kernel->argument_count ? kernel->last_argument_size : sizeof(void*);
  *offset = index * sizeof(void*);
  return CUDA_SUCCESS;
}

CUresult copy_out(const std::vector<CUgraphNode>& nodes, CUgraphNode* out, size_t* count) {
  if (out != nullptr) std::copy_n(nodes.begin(), std::min(*count, nodes.size()), out);
  *count = nodes.size();
  return CUDA_SUCCESS;
}

template <class T, class Value>
CUresult give(T* out, Value value) {
  if (out != nullptr) *out = value;
  return CUDA_SUCCESS;
}

// Stands for a signature that a later toolkit gives to a known name.
CUresult upload_of_the_future(double weight, int count) {
  return weight == 0.5 && count == 7 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

bool fake_is_capturing() { return captures != ended_captures; }

bool fake_is_refused() { return refuses_next.exchange(false); }

extern "C" {

CUcontext fake_context(int device) { return &contexts.at(static_cast<std::size_t>(device)); }
int fake_synchronizations() { return synchronizations; }
void fake_hang() { hangs = true; }
void fake_refuse_next() { refuses_next = true; }
CUresult fake_recapture(CUstream /*stream*/, CUstreamCaptureMode /*mode*/, CUgraph /*graph*/) { return CUDA_SUCCESS; }
CUresult fake_dump_log(unsigned* /*iterator*/, char* buffer, size_t* size, unsigned /*flags*/) {
  const std::lock_guard lock(memory_mutex);
  return give(size, error_log.copy(buffer, *size));
}

CUresult cuInit(unsigned /*flags*/) { return fake_load_module(), CUDA_SUCCESS; }
CUresult cuGetErrorName(CUresult /*error*/, const char** name) { return give(name, "CUDA_ERROR_FAKE"); }
CUresult cuCtxGetCurrent(CUcontext* context) { return give(context, current_context); }
CUresult cuCtxSetCurrent(CUcontext context) { return give(&current_context, context); }
CUresult cuCtxGetDevice(CUdevice* device) { return give(device, current_context->device); }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute /*pageable access*/, CUdevice device) {
  return give(value, device);
}
CUresult cuCtxSynchronize() { return ++synchronizations > 0 ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN; }

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) { return give(stream, new CUstream_st); }
CUresult cuStreamDestroy(CUstream stream) {
  if (const CUresult result = unless_refused()) return result;
  delete stream;
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream handle) {
  ++synchronizations;
  if (hangs) sleep(60);
  fake_catch_up();
  CUstream stream = resolve(handle);
  if (stream == nullptr || stream->status == CU_STREAM_CAPTURE_STATUS_NONE) return fake_sticky_error();
  stream->status = CU_STREAM_CAPTURE_STATUS_INVALIDATED;
  return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  const std::lock_guard lock(memory_mutex);
  if (has_real_memory()) {
    *address =
        reinterpret_cast<CUdeviceptr>(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    return give(&real_memory[*address], size);
  }
  if (size > kStride) return CUDA_ERROR_OUT_OF_MEMORY;
  for (*address = kFirstAddress; !allocated.insert(*address).second;) *address += kStride;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  fake_catch_up();
  if (const CUresult result = unless_refused()) return result;
  const std::lock_guard lock(memory_mutex);
  // Its addresses stay taken, so that touching it afterwards crashes.
  if (const auto real = real_memory.extract(address))
    return mprotect(pointer_to(address), real.mapped(), PROT_NONE) == 0 ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN;
  return allocated.erase(address) != 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostAlloc(void** address, size_t size, unsigned flags) {
  const int access = (flags & CU_MEMHOSTALLOC_WRITECOMBINED) != 0 ? PROT_NONE : PROT_READ | PROT_WRITE;
  *address = mmap(nullptr, size, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const std::lock_guard lock(memory_mutex);
  return give(&real_memory[reinterpret_cast<CUdeviceptr>(*address)], size);
}
CUresult cuMemFreeHost(void* address) { return cuMemFree(reinterpret_cast<CUdeviceptr>(address)); }

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t size, CUstream stream) {
  enqueue(stream, CU_GRAPH_NODE_TYPE_MEM_ALLOC);
  return cuMemAlloc(address, size);
}
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream /*stream*/) { return cuMemFree(address); }

// The lowest value that is free, so that values are reused.
CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t /*size*/, const CUmemAllocationProp* /*properties*/,
                     unsigned long long /*flags*/) {
  for (*handle = 1; !physical_handles.insert(*handle).second;) ++*handle;
  return CUDA_SUCCESS;
}
CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  if (std::ranges::none_of(mappings, [handle](const auto& mapping) { return mapping.second == handle; }))
    physical_handles.erase(handle);
  return CUDA_SUCCESS;
}
CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
  return give(handle, std::prev(mappings.upper_bound(reinterpret_cast<CUdeviceptr>(address)))->second);
}
CUresult cuMemMap(CUdeviceptr address, size_t /*size*/, size_t /*offset*/, CUmemGenericAllocationHandle handle,
                  unsigned long long /*flags*/) {
  return give(&mappings[address], handle);
}
CUresult cuMemUnmap(CUdeviceptr address, size_t /*size*/) {
  if (const CUresult result = unless_refused()) return result;
  mappings.erase(address);
  return CUDA_SUCCESS;
}

// An interprocess handle holds the address or the event that it stands for.
CUresult cuIpcOpenMemHandle(CUdeviceptr* address, CUipcMemHandle handle, unsigned /*flags*/) {
  std::memcpy(address, &handle, sizeof *address);
  return CUDA_SUCCESS;
}
CUresult cuIpcCloseMemHandle(CUdeviceptr /*address*/) { return unless_refused(); }
CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* size, CUdeviceptr address) {
  give(base, address);
  return give(size, size_t{64});
}
CUresult cuIpcGetEventHandle(CUipcEventHandle* /*handle*/, CUevent /*event*/) { return CUDA_SUCCESS; }
CUresult cuIpcOpenEventHandle(CUevent* event, CUipcEventHandle handle) {
  std::memcpy(event, &handle, sizeof(void*));
  return CUDA_SUCCESS;
}
CUresult cuEventSynchronize(CUevent /*event*/) { return fake_catch_up(), CUDA_SUCCESS; }
CUresult cuEventDestroy(CUevent /*event*/) { return unless_refused(); }

// Every function lies in one module, which is part of every library.
CUresult cuFuncGetModule(CUmodule* module, CUfunction /*function*/) {
  return give(module, reinterpret_cast<CUmodule>(&mappings));
}
CUresult cuLibraryGetModule(CUmodule* module, CUlibrary /*library*/) { return cuFuncGetModule(module, nullptr); }
CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return image != nullptr ? cuFuncGetModule(module, nullptr) : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuModuleLoad(CUmodule* module, const char* path) { return cuModuleLoadData(module, path); }
CUresult cuModuleUnload(CUmodule /*module*/) { return unless_refused(); }
CUresult cuLibraryUnload(CUlibrary /*library*/) { return unless_refused(); }

CUresult cuPointerGetAttributes(unsigned /*count*/, CUpointer_attribute* /*memory type*/, void** out,
                                CUdeviceptr address) {
  const std::lock_guard lock(memory_mutex);
  const auto after = real_memory.upper_bound(address);
  const bool is_real = after != real_memory.begin() && address - std::prev(after)->first < std::prev(after)->second;
  return give(static_cast<unsigned*>(out[0]),
              is_real || (address >= kFirstAddress && address < kLastAddress) ? unsigned{CU_MEMORYTYPE_DEVICE} : 0U);
}

CUresult cuFuncGetName(const char** name, CUfunction function) { return name_of(name, function, false); }
CUresult cuKernelGetName(const char** name, CUkernel kernel) { return name_of(name, kernel, true); }
CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* size) {
  return parameter_of(function, index, offset, size);
}
CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t* offset, size_t* size) {
  return parameter_of(kernel, index, offset, size);
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned /*y*/, unsigned /*z*/, unsigned /*x*/,
                        unsigned /*y*/, unsigned /*z*/, unsigned /*shared*/, CUstream stream, void** arguments,
                        void** /*extra*/) {
  return grid_x != 0
             ? enqueue(stream, CU_GRAPH_NODE_TYPE_KERNEL, reinterpret_cast<const FakeKernel*>(kernel), arguments)
             : fail("cuLaunchKernel", "Grid (0,1,1) of 0x7f12ab from /home/me/a.cubin is empty");
}
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction /*kernel*/, void** /*arguments*/, void** /*extra*/) {
  return enqueue(config->hStream, CU_GRAPH_NODE_TYPE_KERNEL);
}
CUresult cuLaunchKernel_ptsz(CUfunction kernel, unsigned grid_x, unsigned /*y*/, unsigned /*z*/, unsigned /*x*/,
                             unsigned /*y*/, unsigned /*z*/, unsigned shared, CUstream stream, void** arguments,
                             void** extra) {
  return cuLaunchKernel(kernel, grid_x, 1, 1, 1, 1, 1, shared, per_thread(stream), arguments, extra);
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream stream) {
  return to != 0 ? copy(&to, static_cast<void*>(&from), size, stream) : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream) {
  if (has_real_memory()) std::memset(pointer_to(to), value, size);
  return enqueue(stream, CU_GRAPH_NODE_TYPE_MEMSET);
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return copy(&to, &from, size, stream);
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream stream) {
  return copy(static_cast<void*>(&to), &from, size, stream);
}
CUresult cuMemcpyPeerAsync(CUdeviceptr /*to*/, CUcontext /*context*/, CUdeviceptr /*from*/, CUcontext /*context*/,
                           size_t /*size*/, CUstream stream) {
  return enqueue(stream, CU_GRAPH_NODE_TYPE_MEMCPY);
}

CUresult cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode /*mode*/) {
  CUstream stream = resolve(handle);
  if (stream == nullptr) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  if (stream->status != CU_STREAM_CAPTURE_STATUS_NONE) return CUDA_ERROR_ILLEGAL_STATE;
  return give(stream, CUstream_st{CU_STREAM_CAPTURE_STATUS_ACTIVE, ++captures, new CUgraph_st, {}});
}
CUresult cuStreamBeginCapture_v2_ptsz(CUstream stream, CUstreamCaptureMode mode) {
  return cuStreamBeginCapture(per_thread(stream), mode);
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph* graph) {
  CUstream stream = resolve(handle);
  if (stream == nullptr || stream->status == CU_STREAM_CAPTURE_STATUS_NONE) return CUDA_ERROR_ILLEGAL_STATE;
  const bool is_valid = stream->status == CU_STREAM_CAPTURE_STATUS_ACTIVE;
  *graph = is_valid ? stream->graph : nullptr;
  if (!is_valid) delete stream->graph;
  *stream = {};
  ++ended_captures;
  return is_valid ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}
CUresult cuStreamEndCapture_ptsz(CUstream stream, CUgraph* graph) {
  return cuStreamEndCapture(per_thread(stream), graph);
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus* status) {
  return give(status, resolve(handle) != nullptr ? resolve(handle)->status : CU_STREAM_CAPTURE_STATUS_NONE);
}

CUresult cuStreamGetCaptureInfo_v3(CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                                   const CUgraphNode** frontier, const CUgraphEdgeData** /*edges*/, size_t* count) {
  const CUstream_st& stream = *resolve(handle);
  give(id, stream.capture);
  give(graph, stream.graph);
  give(frontier, stream.frontier.data());
  give(count, stream.frontier.size());
  return give(status, stream.status);
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) { return give(type, node->type); }
CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode* out, CUgraphEdgeData* /*edges*/, size_t* count) {
  return copy_out(node->dependencies, out, count);
}
CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* out, size_t* count) {
  std::vector<CUgraphNode> nodes;
  for (CUgraphNode_st& node : graph->nodes) nodes.push_back(&node);
  return copy_out(nodes, out, count);
}
CUresult cuGraphAddNode_v2(CUgraphNode* /*node*/, CUgraph /*graph*/, const CUgraphNode* /*dependencies*/,
                           const CUgraphEdgeData* /*edges*/, size_t /*count*/, CUgraphNodeParams* /*params*/) {
  return fail("cuGraphAddNode_v2", std::string(1000, 'x'));
}
CUresult cuGraphKernelNodeSetAttribute(CUgraphNode /*node*/, CUkernelNodeAttrID /*id*/,
                                       const CUkernelNodeAttrValue* /*value*/) {
  return CUDA_SUCCESS;
}
CUresult cuGraphDestroy(CUgraph graph) {
  if (const CUresult result = unless_refused()) return result;
  delete graph;
  return graph != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphLaunch_ptsz(CUgraphExec exec, CUstream stream) { return cuGraphLaunch(exec, per_thread(stream)); }
CUresult cuGraphUpload(CUgraphExec /*exec*/, CUstream /*stream*/) { return CUDA_SUCCESS; }

// An entry point that no toolkit has.
CUresult cuGraphTeleport(double weight, int count) { return upload_of_the_future(weight, count); }

CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* /*status*/) {
  // The real driver does not go through dlsym either, which would hand out the recorder's hooks.
  static const auto lookup = reinterpret_cast<void* (*)(void*, const char*)>(
      dlvsym(RTLD_DEFAULT, "dlsym", graphlint::recorder::kFirstGlibcVersion));
  static void* const self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (std::string(name) == "cuGraphUpload" && version >= 99000)
    return give(function, reinterpret_cast<void*>(upload_of_the_future));
  const bool is_per_thread = (flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != 0;
  *function = nullptr;
  for (const char* suffix : {"_v2_ptsz", "_ptsz", "_v2", ""}) {
    const bool applies = is_per_thread || !std::string(suffix).ends_with("_ptsz");
    if (applies && *function == nullptr) *function = lookup(self, (name + std::string(suffix)).c_str());
  }
  return *function != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
}
