#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "analyzers/describe.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "update-not-applied",
    .level = Level::kWarning,
    .summary = "A graph was changed after its instantiation, and the unchanged executable graph was launched.",
    .what_happens = "The launch runs with the old parameters and the old nodes, and no call fails.",
    .why =
        "Instantiation takes a snapshot. A later change to the graph reaches an executable graph only through "
        "cudaGraphExecUpdate or a new instantiation.",
    .bug = R"(cudaGraphKernelNodeSetParams(node, &params);
cudaGraphLaunch(exec, stream);)",
    .fix = R"(cudaGraphExecKernelNodeSetParams(exec, node, &params);
cudaGraphLaunch(exec, stream);)",
    .stays_quiet =
        "A change that is made for another instantiation, clone or update, even a later one, and a change that is "
        "made to the executable graph as well.",
};

using Kind = model::GraphChange::Kind;

bool does_the_same(const model::Action& one, const model::Action& other) {
  const auto key = [](const model::Action& action) {
    return std::tie(action.kernel, action.grid, action.block, action.shared_bytes, action.arguments, action.value,
                    action.event);
  };
  return one.kind != model::NodeKind::kChildGraph && key(one) == key(other) &&
         std::ranges::equal(one.uses, other.uses, {}, &model::Use::region, &model::Use::region);
}

// A change can still turn out to be for a later instantiation, so it is judged when its graph has no more use.
class UpdateNotApplied final : public Rule {
 public:
  using Rule::Rule;

  void on_instantiated(const model::Executable& executable) override { follow(executable); }

  void on_graph_changed(const model::GraphChange& change) override {
    const auto source = sources_.find(change.graph.number);
    if (source == sources_.end()) return;
    source->second.unlaunched[change.node.id] = {change.kind, change.call, change.node.action};
    has_seen_a_change_ = true;
  }

  void on_graph_consumed(const model::GraphInfo& graph) override {
    if (const auto source = sources_.find(graph.number); source != sources_.end()) source->second.forget();
  }

  void on_updated(const model::Executable& executable, const model::Node* node) override {
    if (node == nullptr) return follow(executable);
    Source& source = sources_[source_of_[&executable]];
    source.unlaunched.erase(node->id);
    source.missed.erase(node->id);
  }

  void on_launch(const model::Launch& launch) override {
    if (!has_seen_a_change_) return;
    const auto source = sources_.find(launch.executable.source().number);
    if (source == sources_.end() || source->second.unlaunched.empty()) return;
    for (const auto& [id, change] : std::exchange(source->second.unlaunched, {})) {
      const model::Node* node = launch.executable.find(id);
      const bool is_applied = node != nullptr && change.kind == Kind::kParameters &&
                              (node->set_in_executable || does_the_same(*node->action, *change.action));
      const bool never_mattered = node == nullptr && change.kind == Kind::kNodeRemoved;
      if (is_applied || never_mattered || source->second.missed.contains(id)) continue;
      source->second.missed[id] = {change, launch.call, launch.executable.instantiated, launch.executable.snapshot()};
    }
  }

  void on_graph_retired(const model::Graph& graph) override {
    if (const auto source = sources_.find(graph.info->number); source != sources_.end())
      source->second.is_retired = true;
    settle(graph.info->number);
  }

  void on_executable_retired(const model::Executable& executable, bool /*destroyed*/) override { unfollow(executable); }

 private:
  struct Change {
    Kind kind{};
    model::Call call;
    std::shared_ptr<const model::Action> action;
  };
  struct Missed {
    Change change;
    model::Call launch, instantiated;
    std::shared_ptr<const model::Graph> graph;
  };
  struct Source {
    std::map<model::NodeId, Change> unlaunched;
    std::map<model::NodeId, Missed> missed;
    std::size_t executables = 0;
    bool is_retired = false;

    void forget() {
      unlaunched.clear();
      missed.clear();
    }
  };

  void follow(const model::Executable& executable) {
    ++sources_[executable.source().number].executables;
    unfollow(executable);
    source_of_[&executable] = executable.source().number;
  }

  void unfollow(const model::Executable& executable) {
    const auto entry = source_of_.extract(&executable);
    if (!entry) return;
    --sources_[entry.mapped()].executables;
    settle(entry.mapped());
  }

  // Changes that one launch missed together most likely have one cause, so they make a series.
  void settle(std::uint32_t graph) {
    const auto source = sources_.find(graph);
    if (source == sources_.end() || !source->second.is_retired || source->second.executables != 0) return;
    std::map<std::uint64_t, std::map<std::uint64_t, model::NodeId>> by_launch;
    for (const auto& [id, missed] : source->second.missed)
      by_launch[missed.launch.serial][missed.change.call.serial] = id;
    for (const auto& [launch, series] : by_launch) {
      const model::Call& first = source->second.missed[series.begin()->second].change.call;
      for (auto next = series.begin(); next != series.end(); ++next) {
        const Missed& missed = source->second.missed[next->second];
        const Sighting sighting{.level = Level::kWarning,
                                .call = missed.change.call,
                                .kernels = {missed.change.action->kernel},
                                .graph = missed.graph->info.get(),
                                .ties = {Tie::series_from(first)},
                                .when = launch};
        findings_.report(kInfo, sighting, [&, &series = series] {
          return make_finding(missed, first, {next, series.end()});
        });
      }
    }
    sources_.erase(source);
  }

  static Finding make_finding(const Missed& missed, const model::Call& first,
                              const std::map<std::uint64_t, model::NodeId>& nodes) {
    const model::Action& action = *missed.change.action;
    const bool is_parameters = missed.change.kind == Kind::kParameters;
    const std::string what = describe(action.worker());
    const std::string_view verb = is_parameters                              ? "changes"
                                  : missed.change.kind == Kind::kNodeAdded   ? "adds"
                                  : missed.change.kind == Kind::kNodeRemoved ? "removes"
                                                                             : "changes an edge to";
    Finding finding{
        .message =
            fmt::format("{} was changed, but its old executable graph is launched", name_of(*missed.graph->info)),
        .label = fmt::format("{} {} in the graph only", verb, what),
        .details = {{"the executable graph was instantiated before, at " + where(missed.instantiated),
                     missed.instantiated},
                    {"it is launched unchanged at " + where(missed.launch), missed.launch}},
        .help = is_parameters ? "use the cudaGraphExec form of this call, or call cudaGraphExecUpdate afterwards"
                              : "instantiate the graph again: no update can change its shape",
        .formerly = {.part_of = first},
        .picture = {.graph = missed.graph}};
    if (nodes.size() > 1)
      finding.details.push_back(
          {fmt::format("it also misses changes to {}", count_of(nodes.size() - 1, "other node"))});
    for (const auto& [serial, id] : nodes) finding.picture.nodes.push_back(id);

    return finding;
  }

  std::unordered_map<std::uint32_t, Source> sources_;  // by graph number
  std::unordered_map<const model::Executable*, std::uint32_t> source_of_;
  bool has_seen_a_change_ = false;
};

}  // namespace

const RuleEntry& update_not_applied() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<UpdateNotApplied>};
  return kEntry;
}

}  // namespace graphlint::analyzers
