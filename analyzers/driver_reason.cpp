#include "analyzers/driver_reason.h"

#include <fmt/core.h>

#include <array>

#include "analyzers/describe.h"
#include "model/topology.h"

namespace graphlint::analyzers {
namespace {

// What cuda.h says that the driver checks.
std::string_view demands_on(model::NodeKind work) {
  switch (work) {
    case model::NodeKind::kKernel:
      return "a kernel needs its function and its arguments, and a grid, a block and shared memory that are neither "
             "empty nor past the device's limits";
    case model::NodeKind::kCopy:
      return "a copy needs live memory on both sides, a size that fits in each, and pitches no less than its width";
    case model::NodeKind::kMemset:
      return "a memset needs live memory, a size that fits in it, and elements of 1, 2 or 4 bytes";
    case model::NodeKind::kChildGraph:
      return "a child graph that is copied cannot have allocation, free or conditional nodes";
    case model::NodeKind::kAllocation:
    case model::NodeKind::kFree:
      return "a graph can free only a graph's allocation, and only once; a conditional body can neither allocate nor "
             "free";
    case model::NodeKind::kConditional:
      return "a conditional node needs a handle of its own, made for the graph that it is in";
    default:
      return "a node needs valid parameters, and a kind that its graph allows";
  }
}

std::string_view reason_of(const model::Failure& failure) {
  if (failure.work) return failure.driver_message.empty() ? demands_on(*failure.work) : "";
  if (failure.role == events::CallRole::kEditGraph && failure.driver_message.empty() && !failure.is_destruction)
    return "the driver checks a node's parameters, and that its dependencies are distinct nodes of the same graph";
  if (failure.role == events::CallRole::kBeginCapture && failure.stream.kind == model::StreamName::Kind::kLegacy) {
    return "the legacy default stream cannot be captured; use a stream of your own";
  }
  if (failure.role == events::CallRole::kEndCapture) return "the stream was not being captured";
  if (failure.role != events::CallRole::kInstantiate) return "";
  if (failure.graph && model::Topology(*failure.graph).has_cycle()) return "the graph's edges form a cycle";
  // Indexed by CUgraphInstantiateResult.
  constexpr std::array<std::string_view, 6> kReasons{"",
                                                     "",
                                                     "the graph's structure is invalid",
                                                     "a node is not allowed in a graph for device launch",
                                                     "a graph for device launch has nodes of several contexts",
                                                     "a conditional handle belongs to no conditional node"};
  return failure.reason < kReasons.size() ? kReasons.at(failure.reason) : "";
}

}  // namespace

void add_reasons(Finding& finding, const model::Failure& failure) {
  if (!failure.driver_message.empty()) finding.details.push_back({"the driver says: " + failure.driver_message});
  if (const std::string_view reason = reason_of(failure); !reason.empty())
    finding.details.push_back({std::string(reason)});
}

Finding failure_finding(const model::Failure& failure, std::string message) {
  Finding finding{.message = std::move(message),
                  .label = fmt::format("{} returns {}", failure.call.name(), failure.result_name),
                  .help = "correct the call, and check its result before going on",
                  .picture = {.graph = failure.graph, .breaking_call = failure.call}};
  add_reasons(finding, failure);
  if (!failure.graph) return finding;
  const model::GraphInfo& graph = *failure.graph->info;
  finding.details.push_back({fmt::format("it concerns {}, made at {}", name_of(graph), where(graph.made)), graph.made});
  if (const model::Node* node = model::find_node(*failure.graph, failure.node)) {
    finding.details.push_back({"the node is " + describe(*node), node->action->call});
    finding.picture.nodes.push_back(node->id);
  }
  return finding;
}

}  // namespace graphlint::analyzers
