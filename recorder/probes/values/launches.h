// Values inside a launch. An executable's sites take their work from a table in device memory, so a node can be set,
// or its memory freed, without touching them. Small kernels around each launch say where its sums go.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "recorder/probes/sites.h"
#include "recorder/probes/values/kernels.h"
#include "recorder/probes/values/nodes.h"
#include "recorder/probes/values/requests.h"

namespace graphlint::recorder::values {

// What is read in one executable. As with the executable itself, only one thread uses it at a time.
class Plan : public std::enable_shared_from_this<Plan> {
 public:
  struct Node {
    NodeTargets targets;
    std::size_t previous = probes::Outline::kNone;  // which the site ahead of this one ends
    bool has_site_behind = false;
  };

  // Null if there are too many.
  static std::shared_ptr<Plan> make(const Kernels& kernels, const std::vector<CUgraphNode>& nodes);
  Plan(const Kernels& kernels, std::uint32_t header, const std::vector<CUgraphNode>& nodes);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  void set_node(CUgraphNode node, NodeTargets targets);
  void enable_node(CUgraphNode node, bool is_enabled);

  // The launch goes between the two. Its sites do nothing if there was no request.
  std::optional<Request> open(CUstream stream);
  void close(CUstream stream, std::optional<Request> request, CUgraphExec launched);

 private:
  friend class Draft;
  struct Table;

  bool wait_for_last_launch(CUstream stream);
  bool upload_table(CUstream stream);
  [[nodiscard]] std::shared_ptr<Table> make_table(std::vector<Run>& runs) const;

  Kernels kernels_;
  events::ContextId context_;
  std::uint32_t header_;
  std::vector<Node> nodes_;
  std::vector<bool> is_disabled_;
  std::unordered_map<CUgraphNode, std::size_t> numbers_;  // by the handles that it was instantiated from
  std::shared_ptr<const Table> table_;                    // null once a node has changed
  std::uint64_t memory_version_ = 0, launches_ = 0;
  bool has_unread_launch_ = false;
  CUevent last_launch_ = nullptr;
};

// The nodes of a graph that an executable is about to take, from its node number `first` on.
class Draft {
 public:
  Draft(Plan& plan, std::size_t first, const std::vector<CUgraphNode>& nodes);

  probes::KernelCall fit(const probes::Site& site);
  void commit();

 private:
  Plan& plan_;
  std::size_t first_;
  std::vector<Plan::Node> nodes_;
};

// Null for an executable without one.
void set_plan(CUgraphExec exec, std::shared_ptr<Plan> plan);
std::shared_ptr<Plan> plan_of(CUgraphExec exec);

// Whether eager work now lies among the launches that --probe-launches chose.
bool is_among_chosen_launches();

}  // namespace graphlint::recorder::values
