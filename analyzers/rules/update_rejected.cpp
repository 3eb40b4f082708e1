#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "model/process.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "update-rejected",
    .level = Level::kError,
    .summary = "An update of an executable graph failed, and the program launched the old one or gave up.",
    .what_happens =
        "The launch runs the graph as it was before the update, with its old nodes and addresses. It is a warning when "
        "the program ends without running that step in any way.",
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
    .stays_quiet =
        "A failure that is followed by an instantiation of the new graph, by an update that succeeds, or by the same "
        "work run eagerly.",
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

Finding make_finding(const model::Failure& failure, const model::Graph& old_graph, std::string_view sequel) {
  const std::string_view reason = reason_text(failure.reason);
  Finding finding{.message = fmt::format("an update of {} was rejected, and {}", name_of(*old_graph.info), sequel),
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
  if (!failure.driver_message.empty()) finding.details.push_back({"the driver says: " + failure.driver_message});
  return finding;
}

std::vector<const model::Kernel*> kernels_of(const model::Graph& graph) {
  std::vector<const model::Kernel*> kernels;
  model::for_each_node(graph, [&kernels](const model::Node& node) { kernels.push_back(node.action->kernel); });
  return kernels;
}

// A program may capture the step again before it instantiates it.
bool stands_in_for(const model::Graph& made, const model::Graph& rejected) {
  return model::shape_hash(made) == model::shape_hash(rejected) && kernels_of(made) == kernels_of(rejected);
}

bool is_of_whole_graph(const model::Failure& failure) { return failure.result == events::Result::kUpdateFailure; }

// The executable, and the buffers that the update was to take it away from.
Ties ties_of(const model::Failure& failure, const model::Executable& executable) {
  const bool is_whole = failure.graph && is_of_whole_graph(failure);
  std::set<const model::Allocation*> known;
  if (is_whole)
    model::for_each_use(*failure.graph,
                        [&known](const model::Node&, const model::Use& use) { known.insert(use.allocation.get()); });
  Ties ties{Tie::of(executable)};
  model::for_each_use(executable.graph(), [&](const model::Node& node, const model::Use& use) {
    const bool was_to_change = is_whole || failure.node == model::NodeId::kNone || node.id == failure.node;
    if (use.allocation && was_to_change && known.insert(use.allocation.get()).second)
      ties.push_back(Tie::of(*use.allocation));
  });
  return ties;
}

class UpdateRejected final : public Rule {
 public:
  using Rule::Rule;

  void on_failure(const model::Failure& failure, const model::Executable* executable) override {
    if (failure.role != events::CallRole::kUpdateExec || executable == nullptr) return;
    forget(*executable, is_of_whole_graph(failure) ? std::nullopt : std::optional(failure.node));
    rejected_.emplace(Target(executable, is_of_whole_graph(failure) ? model::NodeId::kNone : failure.node), failure);
    unanswered_ = {failure, executable->snapshot(), kernels_of(failure.graph ? *failure.graph : executable->graph())};
  }

  void on_instantiated(const model::Executable& executable) override {
    unanswered_.reset();
    std::erase_if(rejected_, [&executable](const auto& entry) {
      return !entry.second.graph || stands_in_for(executable.graph(), *entry.second.graph);
    });
  }

  // A cache may try one graph on each of its executables until one takes it.
  void on_graph_consumed(const model::GraphInfo& graph) override {
    std::erase_if(rejected_, [&graph](const auto& entry) {
      return entry.second.graph && entry.second.graph->info.get() == &graph;
    });
  }

  void on_updated(const model::Executable& executable, const model::Node* node) override {
    unanswered_.reset();
    forget(executable, node != nullptr ? std::optional(node->id) : std::nullopt);
  }

  void on_work(const model::Work& work) override {
    if (unanswered_ && std::ranges::count(unanswered_->kernels, work.action.kernel) != 0 &&
        work.action.kernel != nullptr)
      unanswered_.reset();
  }

  void on_launch(const model::Launch& launch) override {
    unanswered_.reset();
    if (rejected_.empty()) return;
    const auto [first, last] = rejections_of(launch.executable);
    for (auto next = first; next != last; ++next) report_launch(next->second, launch);
    rejected_.erase(first, last);
  }

  void on_executable_retired(const model::Executable& executable, bool /*destroyed*/) override {
    forget(executable, std::nullopt);
  }

  // A log that stops early does not show what the program went on to do.
  void on_process_end() override {
    using How = events::ProcessEnded::How;
    const model::ProcessFacts& facts = process_.facts();
    const bool ended_by_itself = facts.ending == How::kFinished ||
                                 (facts.ending == How::kCutOff && !facts.stopped_by_job && !facts.ended_with_its_trace);
    if (!unanswered_ || !ended_by_itself) return;
    const model::Failure& failure = unanswered_->failure;
    findings_.report(kInfo,
                     {.level = Level::kWarning, .call = failure.call, .graph = unanswered_->old_graph->info.get()},
                     [&] { return make_finding(failure, *unanswered_->old_graph, "the program never recovers"); });
  }

 private:
  using Target = std::pair<const model::Executable*, model::NodeId>;  // no node for a whole graph
  using Rejections = std::map<Target, model::Failure>;

  std::pair<Rejections::iterator, Rejections::iterator> rejections_of(const model::Executable& executable) {
    const auto first = rejected_.lower_bound({&executable, model::NodeId::kNone});
    return {first,
            std::find_if(first, rejected_.end(), [&](const auto& entry) { return entry.first.first != &executable; })};
  }

  // Setting one node is a way to recover from a rejected graph, but not from the rejection of another node.
  void forget(const model::Executable& executable, std::optional<model::NodeId> node) {
    if (!node) {
      const auto [first, last] = rejections_of(executable);
      rejected_.erase(first, last);
      return;
    }
    rejected_.erase({&executable, *node});
    const auto whole = rejected_.find({&executable, model::NodeId::kNone});
    if (whole != rejected_.end() && is_of_whole_graph(whole->second)) rejected_.erase(whole);
  }

  void report_launch(const model::Failure& failure, const model::Launch& launch) {
    const Sighting sighting{.level = Level::kError,
                            .call = failure.call,
                            .graph = &launch.executable.info(),
                            .ties = ties_of(failure, launch.executable)};
    findings_.report(kInfo, sighting, [&] {
      Finding finding = make_finding(failure, launch.executable.graph(), "the old graph is launched anyway");
      finding.details.push_back({"the old graph is launched at " + where(launch.call), launch.call});
      return finding;
    });
  }

  // The latest rejection, while nothing has been run or prepared in its place.
  struct Unanswered {
    model::Failure failure;
    std::shared_ptr<const model::Graph> old_graph;
    std::vector<const model::Kernel*> kernels;
  };

  Rejections rejected_;
  std::optional<Unanswered> unanswered_;
};

}  // namespace

const RuleEntry& update_rejected() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<UpdateRejected>};
  return kEntry;
}

}  // namespace graphlint::analyzers
