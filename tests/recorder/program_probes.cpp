// Graphs that fault, hang and change, for the probes.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "tests/recorder/program.h"

namespace {

using Nodes = std::vector<CUgraphNode>;

FakeKernel fault_if{"fault_if", 1}, hang_if{"hang_if", 1};

CUgraph new_graph() {
  CUgraph graph = nullptr;
  cuGraphCreate(&graph, 0);
  return graph;
}

CUgraphExec instantiate(CUgraph graph) {
  CUgraphExec exec = nullptr;
  std::printf("instantiate %d\n", cuGraphInstantiate(&exec, graph, 0));
  return exec;
}

struct Kernel {
  Kernel(FakeKernel& kernel, std::uint64_t condition) : value(condition) {
    params.func = reinterpret_cast<CUfunction>(&kernel);
    params.kernelParams = &argument;
  }
  std::uint64_t value;
  void* argument = &value;
  CUDA_KERNEL_NODE_PARAMS params{};
};

// A macro, so that each node has its own line.
#define ADD(graph, kernel, condition, ...)                                                     \
  [&](const Nodes& after) {                                                                    \
    CUgraphNode node = nullptr;                                                                \
    const Kernel work(kernel, condition);                                                      \
    return cuGraphAddKernelNode(&node, graph, after.data(), after.size(), &work.params), node; \
  }(Nodes{__VA_ARGS__})

CUgraph diamond(bool faults) {
  CUgraph graph = new_graph();
  CUgraphNode top = ADD(graph, fault_if, 0);
  CUgraphNode left = ADD(graph, fault_if, 0, top);
  CUgraphNode middle = ADD(graph, fault_if, faults, top);  // cause: branch
  CUgraphNode right = ADD(graph, fault_if, 0, top);
  ADD(graph, fault_if, 0, left, middle, right);
  return graph;
}

CUgraph chain(bool faults, bool hangs = false) {
  CUgraph graph = new_graph();
  CUgraphNode first = ADD(graph, fault_if, 0);
  CUgraphNode second = ADD(graph, fault_if, faults, first);  // cause: chain
  CUgraphNode third = ADD(graph, hang_if, hangs, second);    // cause: hang
  ADD(graph, fault_if, 0, third);
  return graph;
}

void replay(CUgraphExec exec, int times = 1) {
  while (times-- > 0) cuGraphLaunch(exec, nullptr);
  std::printf("synchronize %d\n", cuStreamSynchronize(nullptr));
}

// With the position of the node that it blames.
void update(CUgraphExec exec, CUgraph graph) {
  CUgraphExecUpdateResultInfo info{};
  const CUresult result = cuGraphExecUpdate(exec, graph, &info);
  Nodes nodes(64);
  size_t count = nodes.size();
  cuGraphGetNodes(graph, nodes.data(), &count);
  nodes.resize(count);
  std::printf("update %d, reason %d, %zu nodes:", result, info.result, count);
  for (CUgraphNode node : nodes) {
    cuGraphNodeGetDependencies_v2(node, nullptr, nullptr, &count);
    std::printf(" %zu%s", count, node == info.errorNode ? "!" : "");
  }
  std::printf("\n");
}

void fault_after_update() {
  CUgraphExec exec = instantiate(chain(false));
  replay(exec, 2);
  fake_refuse_next();
  cuGraphExecDestroy(exec);
  update(exec, chain(true));
  cuGraphLaunch(exec, nullptr);
  cuGraphLaunch(exec, nullptr);
  cuGraphExecDestroy(exec);
  cuStreamSynchronize(nullptr);
}

void fault_in_child() {
  CUgraph graph = new_graph();
  CUgraphNode first = nullptr, second = nullptr;
  cuGraphAddChildGraphNode(&first, graph, nullptr, 0, diamond(false));
  cuGraphAddChildGraphNode(&second, graph, &first, 1, chain(false));
  CUgraphExec exec = instantiate(graph);
  replay(exec);
  cuGraphExecChildGraphNodeSetParams(exec, second, chain(true));
  replay(exec);
}

void refused_updates() {
  CUgraph graph = diamond(false), longer = chain(false);
  CUgraphExec exec = instantiate(graph);
  update(exec, graph);
  update(exec, longer);
  ADD(longer, fault_if, 0);
  update(exec, longer);
  instantiate(nullptr);
  replay(exec);
}

void hang(bool recovers) {
  CUgraphExec exec = instantiate(chain(false));
  replay(exec);
  update(exec, chain(false, true));
  cuGraphLaunch(exec, nullptr);
  sleep(4);
  if (recovers) {
    fake_resume();
    update(exec, chain(false));
    replay(exec);
  }
  sleep(1);
  std::fclose(std::fopen("ready", "w"));
  sleep(60);
}

// Through every call that lists nodes, with room for more than there are and for fewer.
void print_shape(CUgraph graph) {
  Nodes nodes(64), others(64);
  size_t count = 0, roots = nodes.size(), edges = 0, one = 1;
  cuGraphGetRootNodes(graph, others.data(), &roots);
  cuGraphGetNodes(graph, nullptr, &count);
  nodes.resize(count);
  cuGraphGetNodes(graph, nodes.data(), &count);
  const auto position = [&nodes](CUgraphNode node) { return std::ranges::find(nodes, node) - nodes.begin(); };
  std::printf("%zu nodes, %zu roots from %td", count, roots, position(others[0]));
  cuGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
  cuGraphGetEdges(graph, others.data(), others.data() + 1, nullptr, &one);
  std::printf(", %zu edges from %td>%td:", edges, position(others[0]), position(others[1]));
  for (CUgraphNode node : nodes) {
    cuGraphNodeGetDependencies_v2(node, nullptr, nullptr, &count);
    cuGraphNodeGetDependentNodes(node, others.data(), nullptr, &(edges = others.size()));
    std::printf(" %zu/%zu", count, edges);
  }
  std::printf("\n");
}

void fault_beside_allocation() {
  CUstream stream = new_stream();
  CUdeviceptr buffer = 0;
  CUgraph graph = nullptr;
  cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  cuMemAllocAsync(&buffer, 64, stream);
  cuStreamEndCapture(stream, &graph);
  CUgraphNode allocation = nullptr;
  size_t count = 1;
  cuGraphGetNodes(graph, &allocation, &count);
  CUgraphNode first = ADD(graph, fault_if, 0, allocation);
  for (int round = 0; round < 3; ++round) {
    CUgraphExec exec = instantiate(graph);
    print_shape(graph);
    update(exec, graph);
    replay(exec);
    cuGraphExecDestroy(exec);
  }
  ADD(graph, fault_if, 1, first);  // cause: beside allocation
  replay(instantiate(graph));
  print_shape(graph);
}

}  // namespace

Stories probe_stories() {
  return {{"fault-in-branch", [] { replay(instantiate(diamond(true))); }},
          {"fault-after-update", fault_after_update},
          {"fault-in-child", fault_in_child},
          {"refused-updates", refused_updates},
          {"refused-markers", [] { fake_refuse_next(), replay(instantiate(chain(false))); }},
          {"hang-in-node", [] { hang(false); }},
          {"slow-node", [] { hang(true); }},
          {"fault-beside-allocation", fault_beside_allocation}};
}
