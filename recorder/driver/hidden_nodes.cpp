#include "recorder/driver/hidden_nodes.h"

#include <atomic>
#include <cstring>
#include <unordered_set>

#include "recorder/core/process_state.h"
#include "recorder/driver/queries.h"

namespace graphlint::recorder {
namespace {

struct HiddenKernels {
  std::unordered_set<CUfunction> all;
};

constinit std::atomic<bool> has_hidden = false;

template <class Ask>
std::vector<Listed> visible(Ask ask) {
  size_t count = 0;
  if (ask(nullptr, nullptr, nullptr, &count) != CUDA_SUCCESS || count == 0) return {};
  std::vector<CUgraphNode> first(count), second(count);
  std::vector<CUgraphEdgeData> data(count);
  if (ask(first.data(), second.data(), data.data(), &count) != CUDA_SUCCESS) return {};
  std::vector<Listed> listed;
  for (size_t index = 0; index < count; ++index) {
    if (!tag_of_hidden(first[index]) && !tag_of_hidden(second[index]))
      listed.push_back({first[index], second[index], data[index]});
  }
  return listed;
}

std::vector<Listed> visible_neighbours(const Query<CUgraphNode, CUgraphNode*, CUgraphEdgeData*, size_t*>& query,
                                       CUgraphNode node) {
  return visible([&](CUgraphNode* nodes, CUgraphNode* /*second*/, CUgraphEdgeData* data, size_t* count) {
    return query(node, nodes, data, count);
  });
}

}  // namespace

void hide_nodes_of(CUfunction kernel) {
  const std::lock_guard lock(recorder_mutex());
  process_state<HiddenKernels>().all.insert(kernel);
  has_hidden = true;
}

bool any_node_is_hidden() { return has_hidden.load(std::memory_order_relaxed); }

std::optional<HiddenTag> tag_of_hidden(CUgraphNode node) {
  CUgraphNodeType type{};
  CUDA_KERNEL_NODE_PARAMS_v2 params{};
  if (!any_node_is_hidden() || node == nullptr || driver().node_type(node, &type) != CUDA_SUCCESS ||
      type != CU_GRAPH_NODE_TYPE_KERNEL || driver().kernel_node(node, &params) != CUDA_SUCCESS)
    return std::nullopt;
  const std::lock_guard lock(recorder_mutex());
  if (!process_state<HiddenKernels>().all.contains(params.func)) return std::nullopt;
  HiddenTag tag{};
  for (std::size_t index = 0; index < tag.size() && params.kernelParams != nullptr; ++index)
    std::memcpy(&tag.at(index), params.kernelParams[index], sizeof tag[0]);
  return tag;
}

std::vector<Listed> visible_nodes(CUgraph graph) {
  return visible([graph](CUgraphNode* nodes, CUgraphNode* /*second*/, CUgraphEdgeData* /*data*/, size_t* count) {
    return driver().graph_nodes(graph, nodes, count);
  });
}

std::vector<Listed> visible_roots(CUgraph graph) {
  std::vector<Listed> nodes = visible_nodes(graph);
  std::erase_if(nodes, [](const Listed& node) { return !visible_dependencies(node.first).empty(); });
  return nodes;
}

std::vector<Listed> visible_edges(CUgraph graph) {
  return visible([graph](CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* data, size_t* count) {
    return driver().graph_edges(graph, from, to, data, count);
  });
}

std::vector<Listed> visible_dependencies(CUgraphNode node) { return visible_neighbours(driver().dependencies, node); }
std::vector<Listed> visible_dependents(CUgraphNode node) { return visible_neighbours(driver().dependents, node); }

std::size_t count_nodes(CUgraph graph) {
  if (any_node_is_hidden()) return visible_nodes(graph).size();
  size_t count = 0;
  driver().graph_nodes(graph, nullptr, &count);
  return count;
}

}  // namespace graphlint::recorder
