// Builds graphs, copies them into executables, and runs those in the launching thread.
#include "tests/recorder/fake_graphs.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <set>
#include <string_view>

struct CUgraphExec_st {
  CUgraph_st graph;
  std::map<CUgraphNode, CUgraphNode> copies;  // by the nodes that it was instantiated from
  std::weak_ptr<bool> source{};
  bool can_run_patched = fake_is_patched();
};

namespace {

std::atomic<CUresult> sticky_error = CUDA_SUCCESS;
std::atomic<bool> is_stuck = false;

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
  if (const FakeBody body = fake_body_of(node.kernel)) body(node.arguments.data());
  fake_run_patches(node);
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
    fake_run(*node);
    if (node->child) run(*node->child);
    done.insert(node);
    add_ready(node);
  }
}

CUgraphNode add(CUgraph graph, CUgraphNodeType type, const CUgraphNode* dependencies, size_t count) {
  return &graph->nodes.emplace_back(CUgraphNode_st{type, {dependencies, dependencies + count}, graph});
}

template <class Predicate>
CUresult list(CUgraph graph, CUgraphNode* nodes, size_t* count, Predicate is_listed) {
  size_t next = 0;
  for (CUgraphNode_st& node : graph->nodes) {
    if (!is_listed(node)) continue;
    if (nodes != nullptr && next < *count) nodes[next] = &node;
    ++next;
  }
  *count = nodes != nullptr ? std::min(next, *count) : next;
  return CUDA_SUCCESS;
}

}  // namespace

void fake_run(const CUgraphNode_st& node) {
  if (node.kernel != nullptr && node.is_enabled && sticky_error == CUDA_SUCCESS) run_kernel(node);
}

CUresult fake_sticky_error() { return sticky_error; }
void fake_fault(CUresult error) { sticky_error = error; }

extern "C" {

void fake_resume() { is_stuck = false; }

CUresult cuModuleGetFunction(CUfunction* function, CUmodule /*module*/, const char* name) {
  const FakeKernel* found = fake_probe_kernel(name);
  if (found == nullptr || std::getenv("FAKE_HAS_NO_COMPILER") != nullptr) return CUDA_ERROR_JIT_COMPILER_NOT_FOUND;
  *function = reinterpret_cast<CUfunction>(const_cast<FakeKernel*>(found));
  return CUDA_SUCCESS;
}
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* /*mode*/) { return CUDA_SUCCESS; }
CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  *event = reinterpret_cast<CUevent>(&is_stuck);
  return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent /*event*/, CUstream /*stream*/) { return CUDA_SUCCESS; }
CUresult cuStreamWaitEvent(CUstream /*stream*/, CUevent /*event*/, unsigned /*flags*/) { return CUDA_SUCCESS; }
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
  return cuGraphKernelNodeSetParams(*node, params);
}
CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* params) {
  node->kernel = reinterpret_cast<const FakeKernel*>(params->func);
  node->arguments = fake_words_of(*node->kernel, params->kernelParams);
  return CUDA_SUCCESS;
}
CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* params) {
  if (node->kernel == nullptr) return CUDA_ERROR_NOT_SUPPORTED;
  node->parameters.clear();
  for (std::uint64_t& word : node->arguments) node->parameters.push_back(&word);
  params->func = reinterpret_cast<CUfunction>(const_cast<FakeKernel*>(node->kernel));
  params->kernelParams = node->parameters.data();
  return CUDA_SUCCESS;
}
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* params) {
  exec->can_run_patched &= fake_is_patched();
  return cuGraphKernelNodeSetParams(exec->copies.at(node), params);
}
CUresult cuGraphNodeSetEnabled(CUgraphExec exec, CUgraphNode node, unsigned is_enabled) {
  exec->copies.at(node)->is_enabled = is_enabled != 0;
  return CUDA_SUCCESS;
}
CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* /*data*/, size_t* count) {
  size_t next = 0;
  for (CUgraphNode_st& node : graph->nodes) {
    for (CUgraphNode earlier : node.dependencies) {
      if (from != nullptr && next < *count) from[next] = earlier, to[next] = &node;
      ++next;
    }
  }
  *count = from != nullptr ? std::min(next, *count) : next;
  return CUDA_SUCCESS;
}
CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return list(graph, nodes, count, [](const CUgraphNode_st& node) { return node.dependencies.empty(); });
}
CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* /*data*/, size_t* count) {
  return list(node->owner, nodes, count,
              [node](const CUgraphNode_st& other) { return std::ranges::count(other.dependencies, node) != 0; });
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
  if (std::ranges::count(nodes, CU_GRAPH_NODE_TYPE_MEM_ALLOC, &CUgraphNode_st::type) != 0)
    return CUDA_ERROR_NOT_SUPPORTED;
  for (CUgraphNode_st& other : nodes) std::erase(other.dependencies, node);
  nodes.remove_if([node](const CUgraphNode_st& other) { return &other == node; });
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* exec, CUgraph graph, unsigned long long /*flags*/) {
  if (graph == nullptr || fake_is_refused()) return CUDA_ERROR_INVALID_VALUE;
  *exec = new CUgraphExec_st;
  (*exec)->source = graph->life;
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
  if (fake_is_patched() && !exec->can_run_patched) fake_fault(CUDA_ERROR_ILLEGAL_INSTRUCTION);
  std::uint64_t grid = 0;
  for (const auto& [original, copy] : exec->copies) {
    if (fake_is_patched() || copy->patch_data)
      fake_announce(*copy, exec->source.expired() ? nullptr : original, ++grid);
  }
  if (std::ranges::any_of(exec->graph.nodes,
                          [](const CUgraphNode_st& node) { return node.kernel != nullptr || node.child; }))
    fake_submit([exec] { run(exec->graph); });
  return CUDA_SUCCESS;
}
}
