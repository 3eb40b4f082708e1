#include "analyzers/driver_reason.h"

#include <fmt/core.h>

#include <array>

#include "analyzers/describe.h"
#include "model/topology.h"

namespace graphlint::analyzers {
namespace {

std::string_view reason_of(const model::Failure& failure) {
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

Finding failure_finding(const model::Failure& failure, std::string message) {
  Finding finding{.message = std::move(message),
                  .label = fmt::format("{} returns {}", failure.call.name(), failure.result_name),
                  .help = "correct the call, and check its result before going on",
                  .picture = {.graph = failure.graph, .breaking_call = failure.call}};
  if (const std::string_view reason = reason_of(failure); !reason.empty())
    finding.details.push_back({std::string(reason)});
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
