// Builds graphs, copies them into executables, and runs those in the launching thread.
#include "tests/recorder/fake_graphs.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <string_view>

struct CUgraphExec_st {
  CUgraph_st graph;
  std::map<CUgraphNode, CUgraphNode> copies;  // by the nodes that it was instantiated from
};

namespace {

std::atomic<CUresult> sticky_error = CUDA_SUCCESS;
std::atomic<bool> is_stuck = false;
std::atomic<std::uint64_t> ticks = 0;
std::array<FakeKernel, 4> markers{
    {{"graphlint_count", 1}, {"graphlint_step", 2}, {"graphlint_enter", 3}, {"graphlint_leave", 2}}};

std::map<CUgraphNode, CUgraphNode> copy_into(CUgraph_st& copy, CUgraph_st& graph) {
  std::map<CUgraphNode, CUgraphNode> copies;
  copy.nodes.clear();
  for (CUgraphNode_st& node : graph.nodes) copies[&node] = &copy.nodes.emplace_back(node);
  for (CUgraphNode_st& node : copy.nodes) {
    node.owner = &copy;
    for (CUgraphNode& dependency : node.dependencies) dependency = copies.at(dependency);
    if (const auto child = node.child) copy_into(*(node.child = std::make_shared<CUgraph_st>()), *child);
  }
  return copies;
}

// The first of the second graph's nodes that has another number of dependencies, or a child of another size.
CUgraphNode first_mismatch(CUgraph_st& old, CUgraph_st& graph) {
  const auto is_alike = [](const CUgraphNode_st& one, const CUgraphNode_st& other) {
    return one.dependencies.size() == other.dependencies.size() &&
           (!one.child || one.child->nodes.size() == other.child->nodes.size());
  };
  const auto [ignored, mismatch] = std::ranges::mismatch(old.nodes, graph.nodes, is_alike);
  return mismatch != graph.nodes.end() ? &*mismatch : nullptr;
}

void run_kernel(const CUgraphNode_st& node) {
  const std::string_view name = node.kernel->name;
  const auto word = [&node](std::size_t index) {
    return std::atomic_ref(
        *reinterpret_cast<std::uint64_t*>(node.arguments.at(index)));  // NOLINT(performance-no-int-to-ptr)
  };
  if (name == "graphlint_count") ++word(0);
  if (name == "graphlint_step" || name == "graphlint_leave") word(0) = 0;
  if (name == "graphlint_step") word(1) = ++ticks;
  if (name == "graphlint_enter") word(0) = ++ticks;
  if (name == "fault_if" && node.arguments.at(0) != 0) sticky_error = CUDA_ERROR_ILLEGAL_ADDRESS;
  if (name == "hang_if" && node.arguments.at(0) != 0) is_stuck = true;
}

// Depth first, so that parallel nodes take turns.
void run(const CUgraph_st& graph) {
  std::set<const CUgraphNode_st*> done;
  std::vector<const CUgraphNode_st*> ready;
  const auto is_done = [&done](CUgraphNode node) { return done.contains(node); };
  const auto add_ready = [&](const CUgraphNode_st* finished) {
    for (const CUgraphNode_st& node : graph.nodes) {
      const bool waited = finished != nullptr ? std::ranges::count(node.dependencies, finished) != 0 : true;
      if (waited && std::ranges::all_of(node.dependencies, is_done)) ready.push_back(&node);
    }
  };
  for (add_ready(nullptr); !ready.empty() && sticky_error == CUDA_SUCCESS && !is_stuck;) {
    const CUgraphNode_st* node = ready.back();
    ready.pop_back();
    if (node->kernel != nullptr) run_kernel(*node);
    if (node->child) run(*node->child);
    done.insert(node);
    add_ready(node);
  }
}

CUgraphNode add(CUgraph graph, CUgraphNodeType type, const CUgraphNode* dependencies, size_t count) {
  return &graph->nodes.emplace_back(CUgraphNode_st{type, {dependencies, dependencies + count}, graph});
}

}  // namespace

CUresult fake_sticky_error() { return sticky_error; }

extern "C" {

void fake_resume() { is_stuck = false; }

CUresult cuModuleGetFunction(CUfunction* function, CUmodule /*module*/, const char* name) {
  const auto* found = std::ranges::find(markers, std::string_view(name), &FakeKernel::name);
  if (found == markers.end() || std::getenv("FAKE_HAS_NO_COMPILER") != nullptr)
    return CUDA_ERROR_JIT_COMPILER_NOT_FOUND;
  *function = reinterpret_cast<CUfunction>(const_cast<FakeKernel*>(found));
  return CUDA_SUCCESS;
}
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* /*mode*/) { return CUDA_SUCCESS; }
CUresult cuMemHostRegister(void* /*memory*/, size_t /*size*/, unsigned /*flags*/) { return CUDA_SUCCESS; }
CUresult cuMemHostGetDevicePointer(CUdeviceptr* pointer, void* memory, unsigned /*flags*/) {
  *pointer = reinterpret_cast<CUdeviceptr>(memory);
  return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph* graph, unsigned /*flags*/) {
  *graph = new CUgraph_st;
  return CUDA_SUCCESS;
}
CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* params) {
  *node = add(graph, CU_GRAPH_NODE_TYPE_KERNEL, dependencies, count);
  (*node)->kernel = reinterpret_cast<const FakeKernel*>(params->func);
  for (size_t index = 0; index < (*node)->kernel->argument_count; ++index)
    std::memcpy(&(*node)->arguments.emplace_back(), params->kernelParams[index], sizeof(std::uint64_t));
  return CUDA_SUCCESS;
}
CUresult cuGraphAddChildGraphNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                                  CUgraph child) {
  *node = add(graph, CU_GRAPH_NODE_TYPE_GRAPH, dependencies, count);
  copy_into(*((*node)->child = std::make_shared<CUgraph_st>()), *child);
  return CUDA_SUCCESS;
}
CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph* child) {
  *child = node->child.get();
  return CUDA_SUCCESS;
}
CUresult cuGraphAddDependencies_v2(CUgraph /*graph*/, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* /*edges*/, size_t count) {
  for (size_t index = 0; index < count; ++index) to[index]->dependencies.push_back(from[index]);
  return CUDA_SUCCESS;
}
CUresult cuGraphDestroyNode(CUgraphNode node) {
  std::list<CUgraphNode_st>& nodes = node->owner->nodes;
  for (CUgraphNode_st& other : nodes) std::erase(other.dependencies, node);
  nodes.remove_if([node](const CUgraphNode_st& other) { return &other == node; });
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* exec, CUgraph graph, unsigned long long /*flags*/) {
  if (graph == nullptr || fake_is_refused()) return CUDA_ERROR_INVALID_VALUE;
  *exec = new CUgraphExec_st;
  (*exec)->copies = copy_into((*exec)->graph, *graph);
  return CUDA_SUCCESS;
}
CUresult cuGraphExecUpdate(CUgraphExec exec, CUgraph graph, CUgraphExecUpdateResultInfo* info) {
  const bool has_same_size = exec->graph.nodes.size() == graph->nodes.size();
  *info = {CU_GRAPH_EXEC_UPDATE_SUCCESS, has_same_size ? first_mismatch(exec->graph, *graph) : nullptr, nullptr};
  if (!has_same_size || info->errorNode != nullptr) {
    info->result = CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
    return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
  }
  exec->copies.clear();
  copy_into(exec->graph, *graph);
  return CUDA_SUCCESS;
}
CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec exec, CUgraphNode node, CUgraph child) {
  CUgraph_st& old = *exec->copies.at(node)->child;
  if (old.nodes.size() != child->nodes.size()) return CUDA_ERROR_INVALID_VALUE;
  copy_into(old, *child);
  return CUDA_SUCCESS;
}
CUresult cuGraphExecDestroy(CUgraphExec exec) {
  if (fake_is_refused()) return CUDA_ERROR_INVALID_VALUE;
  delete exec;
  return CUDA_SUCCESS;
}
CUresult cuGraphLaunch(CUgraphExec exec, CUstream /*stream*/) {
  if (exec == nullptr) return CUDA_ERROR_INVALID_VALUE;
  if (std::ranges::any_of(exec->graph.nodes,
                          [](const CUgraphNode_st& node) { return node.kernel != nullptr || node.child; }))
    run(exec->graph);
  return CUDA_SUCCESS;
}
}
