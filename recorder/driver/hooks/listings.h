// Hooks for the calls that list nodes and edges. They only forward, until a probe has left nodes in some graph.
#pragma once

#include <algorithm>

#include "recorder/driver/call.h"
#include "recorder/driver/hidden_nodes.h"

namespace graphlint::recorder::hooks {

struct Listing {
  CUgraphNode *first, *second;
  CUgraphEdgeData* data;
  size_t* count;  // the room in the lists, and then their length
};

// The program's own call decides whether it succeeds.
template <auto kVisible, class Owner, class... Rest>
CUresult list(const Listing& out, Owner owner, Rest... rest) {
  DriverCall call(events::CallRole::kQuery);
  const bool is_filtered = any_node_is_hidden() && out.count != nullptr;
  const size_t room = is_filtered && out.first != nullptr ? *out.count : 0;
  if (!call.forward(owner, rest...) || !is_filtered) return call.finish();
  std::vector<Listed> visible = kVisible(owner);
  *out.count = out.first != nullptr ? std::min(room, visible.size()) : visible.size();
  visible.resize(room);
  for (size_t index = 0; index < room; ++index) {
    out.first[index] = visible[index].first;
    if (out.second != nullptr) out.second[index] = visible[index].second;
    if (out.data != nullptr && index < *out.count) out.data[index] = visible[index].data;
  }
  return call.finish();
}

template <auto kVisible, class Owner>
CUresult list_nodes(Owner owner, CUgraphNode* nodes, size_t* count) {
  return list<kVisible>({nodes, nullptr, nullptr, count}, owner, nodes, count);
}

template <auto kVisible>
CUresult list_neighbours(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* data, size_t* count) {
  return list<kVisible>({nodes, nullptr, data, count}, node, nodes, data, count);
}

inline CUresult list_edges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count) {
  return list<visible_edges>({from, to, nullptr, count}, graph, from, to, count);
}

inline CUresult list_typed_edges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* data,
                                 size_t* count) {
  return list<visible_edges>({from, to, data, count}, graph, from, to, data, count);
}

}  // namespace graphlint::recorder::hooks
