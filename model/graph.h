// Graphs and their nodes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/action.h"
#include "model/process_name.h"

namespace graphlint::model {

constexpr int kMaxNesting = 64;
constexpr std::size_t kMaxNodes = 2'000'000;

struct Graph;

struct Node {
  struct Dependency {
    std::size_t index = 0;
    bool programmatic = false;  // the two nodes are meant to overlap
    bool operator==(const Dependency&) const = default;
  };

  NodeId id{};
  events::NodeHandle handle{};
  std::shared_ptr<const Action> action;
  std::vector<Dependency> dependencies;              // in the driver's order, which updates depend on
  std::vector<std::shared_ptr<const Graph>> graphs;  // a child graph, or a conditional node's bodies
  bool enabled = true;
  bool set_in_executable = false;
  bool removed = false;  // never true in a snapshot

  [[nodiscard]] Worker worker() const { return action->worker(id); }
};

// What the user knows as "graph 3". A graph shares it with its snapshots and executables.
struct GraphInfo {
  enum class Origin : std::uint8_t { kCaptured, kBuilt, kCloned, kDump };

  std::uint32_t number = 0;
  Origin origin = Origin::kBuilt;
  Call made;
  std::string name;  // from the program or from NVTX
  ProcessName process;
  CaptureNumber capture{};
  std::uint64_t launches = 0;
  std::uint32_t passed_to = 0;  // the graph that it was last embedded in, cloned into or used to update
  bool is_partial = false;      // its capture failed or was cut short
  bool put_to_use = false;      // launched, or passed to another graph
};

struct Graph {
  std::shared_ptr<const GraphInfo> info;  // null for a child graph or a body
  std::vector<Node> nodes;                // in order of creation
};

// A deep copy without the removed nodes. Refuses graphs past kMaxNesting or kMaxNodes.
std::shared_ptr<Graph> snapshot(const Graph& graph);

// Every node of a graph and of the graphs inside it, in order of creation.
template <class Visit>
void for_each_node(const Graph& graph, Visit&& visit) {
  for (const Node& node : graph.nodes) {
    if (node.removed) continue;
    visit(node);
    for (const auto& inner : node.graphs) for_each_node(*inner, visit);
  }
}

// Every use by an enabled node.
template <class Visit>
void for_each_use(const Graph& graph, Visit visit) {
  for_each_node(graph, [&visit](const Node& node) {
    if (!node.enabled) return;
    for (const Use& use : node.action->uses) visit(node, use);
  });
}

// The same, and again wherever an older mapping shows the same bytes.
template <class Visit>
void for_each_use_and_alias(const Node& node, Visit visit) {
  if (!node.enabled) return;
  for (const Use& use : node.action->uses) visit(use);
  for (const Use& use : node.action->aliases) visit(use);
}

// The nodes of a snapshot that no other depends on, in order of creation.
std::vector<Node::Dependency> sinks_of(const Graph& snapshot);

const Node* find_node(const Graph& graph, NodeId id);

// False if it has only empty nodes and graphs with no work of their own.
bool has_work(const Graph& graph);

// Equal for graphs with the same kinds of node and the same edges.
std::size_t shape_hash(const Graph& graph);

// Pairs the nodes of two snapshots as cudaGraphExecUpdate does: by the order of their sinks and dependencies.
struct Pairing {
  static constexpr std::size_t kUnpaired = SIZE_MAX;
  std::vector<std::size_t> partner;  // in the second graph, for each node of the first
  bool same_topology = true;
};
Pairing pair_nodes(const Graph& first, const Graph& second);

}  // namespace graphlint::model
