#include <fmt/core.h>

#include <array>
#include <map>
#include <unordered_map>

#include "analyzers/describe.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "update-rejected",
    .level = Level::kError,
    .summary = "An update of an executable graph failed, and the old one was launched anyway.",
    .what_happens = "The launch runs the graph as it was before the update, with its old nodes and addresses.",
    .why =
        "An update can change only parameters. CUDA refuses one that adds or removes nodes or edges, changes a node's"
        " kind or moves memory to another device, and leaves the executable graph as it was.",
    .bug = R"(cudaGraphExecUpdate(exec, graph, &info);
cudaGraphLaunch(exec, stream);)",
    .fix = R"(if (cudaGraphExecUpdate(exec, graph, &info) != cudaSuccess) {
  cudaGraphExecDestroy(exec);
  cudaGraphInstantiate(&exec, graph);
}
cudaGraphLaunch(exec, stream);)",
    .stays_quiet = "A failure that is followed by a new instantiation, or by an update that succeeds.",
};

std::string_view reason_text(std::uint32_t reason) {
  // Indexed by CUgraphExecUpdateResult.
  constexpr std::array<std::string_view, 9> kReasons{"",
                                                     "",
                                                     "the topology changed",
                                                     "a node's kind changed",
                                                     "a node's kernel changed",
                                                     "a parameter changed that cannot be updated",
                                                     "a node cannot be updated",
                                                     "a node's kernel changed in an unsupported way",
                                                     "a node's attributes changed"};
  return reason < kReasons.size() ? kReasons.at(reason) : "";
}

// The nodes of `graph` that `other` has no like of.
void list_surplus(Finding& finding, const model::Graph& graph, const model::Graph& other, std::string_view which) {
  constexpr std::size_t kMostNamed = 3;
  std::map<std::pair<model::NodeKind, const model::Kernel*>, std::size_t> available;
  model::for_each_node(other, [&](const model::Node& node) { ++available[{node.action->kind, node.action->kernel}]; });
  std::size_t count = 0;
  model::for_each_node(graph, [&](const model::Node& node) {
    if (std::size_t& left = available[{node.action->kind, node.action->kernel}]; left != 0) {
      --left;
      return;
    }
    if (&graph == finding.picture.graph.get()) finding.picture.nodes.push_back(node.id);
    if (++count <= kMostNamed)
      finding.details.push_back({fmt::format("only the {} graph has {}", which, describe(node)), node.action->call});
  });
  if (count > kMostNamed)
    finding.details.push_back({fmt::format("and {}", count_of(count - kMostNamed, "more such node"))});
}

Finding make_finding(const model::Failure& failure, const model::Launch& launch) {
  const model::Graph& old_graph = launch.executable.graph();
  const std::string_view reason = reason_text(failure.reason);
  Finding finding{.message = fmt::format("an update of {} was rejected, and the old graph is launched anyway",
                                         name_of(*old_graph.info)),
                  .label = reason.empty() ? fmt::format("{} returns {}", failure.call.name(), failure.result_name)
                                          : fmt::format("fails because {}", reason),
                  .help = "check the result, and instantiate the new graph when the update fails",
                  .picture = {.graph = failure.graph}};
  if (failure.graph && failure.graph->info != old_graph.info) {
    finding.details.push_back({fmt::format("{} has {}, and the executable graph has {}", name_of(*failure.graph->info),
                                           count_of(failure.graph->nodes.size(), "node"), old_graph.nodes.size())});
  }
  if (failure.graph) {
    list_surplus(finding, *failure.graph, old_graph, "new");
    list_surplus(finding, old_graph, *failure.graph, "old");
  }
  if (const model::Node* node = failure.graph ? model::find_node(*failure.graph, failure.node) : nullptr) {
    finding.details.push_back({"the driver blames " + describe(*node), node->action->call});
    finding.picture.nodes.push_back(node->id);
  }
  finding.details.push_back({"the old graph is launched at " + where(launch.call), launch.call});
  return finding;
}

class UpdateRejected final : public Rule {
 public:
  using Rule::Rule;

  void on_failure(const std::shared_ptr<model::Failure>& failure, const model::Executable* executable) override {
    if (failure->role != events::CallRole::kUpdateExec || executable == nullptr) return;
    failure->explained = true;
    rejected_[executable] = failure;
  }

  void on_instantiated(const model::Executable& /*executable*/) override { rejected_.clear(); }

  // A cache may try one graph on each of its executables until one takes it.
  void on_graph_consumed(const model::GraphInfo& graph) override {
    std::erase_if(rejected_, [&graph](const auto& entry) {
      return entry.second->graph && entry.second->graph->info.get() == &graph;
    });
  }

  void on_updated(const model::Executable& executable, const model::Node* node) override {
    const auto entry = rejected_.find(&executable);
    if (entry == rejected_.end()) return;
    const bool was_whole = entry->second->result == events::Result::kUpdateFailure;
    if (node == nullptr || was_whole || node->id == entry->second->node) rejected_.erase(entry);
  }

  void on_launch(model::Launch& launch) override {
    if (rejected_.empty()) return;
    const auto entry = rejected_.extract(&launch.executable);
    if (!entry) return;
    launch.executable.condemned = launch.executable.is_out_of_date = true;
    findings_.report(kInfo, Level::kError, entry.mapped()->call, [&] { return make_finding(*entry.mapped(), launch); });
  }

  void on_executable_retired(const model::Executable& executable, bool /*destroyed*/) override {
    rejected_.erase(&executable);
  }

 private:
  std::unordered_map<const model::Executable*, std::shared_ptr<model::Failure>> rejected_;
};

}  // namespace

const RuleEntry& update_rejected() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<UpdateRejected>};
  return kEntry;
}

}  // namespace graphlint::analyzers
