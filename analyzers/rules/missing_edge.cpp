#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "analyzers/conflict_level.h"
#include "analyzers/describe.h"
#include "analyzers/measured_graph.h"
#include "analyzers/rule.h"
#include "analyzers/unordered_uses.h"
#include "model/frameworks/framework.h"
#include "model/process.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "missing-edge",
    .level = Level::kError,
    .summary = "Two nodes of a graph touch the same bytes, one writes them, and no path orders the two.",
    .what_happens =
        "The nodes can run in either order or at once, so the result depends on timing and may be right for months. "
        "It is an error where both extents are exact, as those of copies, memsets and most of PyTorch's operators are. "
        "It is a warning if only one is, and the other kernel points into it. Anything less in one buffer is a note, "
        "since kernels often share an array on purpose. Two allocations at one address never do, so that is at least "
        "a warning. With `--probe footprints`, it is an error wherever the measured bytes overlap. If they lay apart, "
        "a note goes and a warning becomes one.",
    .why =
        "Only edges order a graph's nodes. The order in which they were captured or added means nothing across "
        "streams.",
    .bug = R"(produce<<<grid, block, 0, side>>>(data);
cudaEventRecord(done, side);
cudaMemcpyAsync(out, data, bytes, cudaMemcpyDefault, stream);
cudaStreamWaitEvent(stream, done);)",
    .fix = R"(produce<<<grid, block, 0, side>>>(data);
cudaEventRecord(done, side);
cudaStreamWaitEvent(stream, done);
cudaMemcpyAsync(out, data, bytes, cudaMemcpyDefault, stream);)",
    .stays_quiet =
        "Nodes that only read; disjoint ranges, pitched and strided ones included; the kernels of one operator; the "
        "bodies of one conditional node; "
        "programmatic edges. Measured atomics do not race with each other, nor does a flag that a kernel polls, or "
        "what that flag guards.",
};

bool is_reuse(NodeUse one, NodeUse other) {
  return one.use.allocation && other.use.allocation && one.use.allocation != other.use.allocation &&
         one.use.allocation->kind == model::MemoryKind::kBlock &&
         other.use.allocation->kind == model::MemoryKind::kBlock &&
         (one.use.allocation->released || other.use.allocation->released);
}

// A library may spread an operator over streams. Each kernel then has a part of the extent that is known for the whole.
bool are_of_one_operator(NodeUse one, NodeUse other) {
  const auto &ones = one.node.action->operator_call, &others = other.node.action->operator_call;
  return ones && others && ones->number == others->number && ones->op->framework != nullptr;
}

Finding make_finding(std::shared_ptr<const model::Graph> graph, NodeUse earlier, NodeUse later) {
  const model::AllocationRef& buffer = later.use.allocation;
  const std::string bytes =
      buffer ? describe(*buffer)
             : fmt::format("the memory at {:#x}", std::max(earlier.use.region.address, later.use.region.address));
  const model::Call& other = earlier.node.action->call;
  Finding finding{
      .message = fmt::format("two nodes of {} touch the same memory with no path between them", name_of(*graph->info)),
      .label = fmt::format("{} {} {}", describe(later.node.worker()), verb_of(later.use), bytes),
      .details = {{fmt::format("{}{} {} at the same time", describe(earlier.node), other.stack != nullptr ? "," : "",
                               describe_access(earlier.node.worker(), earlier.use)),
                   other}},
      .help = later.node.action->capture != model::CaptureNumber::kNone
                  ? "make this stream wait for an event recorded after the other node"
                  : "add an edge between the two nodes",
      .picture = {.graph = std::move(graph),
                  .nodes = {earlier.node.id, later.node.id},
                  .missing_edges = {{earlier.node.id, later.node.id}}}};
  if (is_reuse(earlier, later)) {
    const model::Allocation& old = *earlier.use.allocation;
    finding.details.push_back({"for that node it is another allocation, " + describe(old), old.made});
    finding.help = advice_for(model::Advice::kOrderBlockReuse, later.node.action->call,
                              "keep a block until every stream that uses it has been joined");
    finding.formerly.level = level_of_conflict(earlier.use, later.use, Parallelism::kWithinGraph);
  } else if (const std::string_view doubt = doubt_about(earlier.use, later.use); !doubt.empty()) {
    finding.details.push_back({std::string(doubt)});
  } else if (!earlier.use.is_exact() && !later.use.is_exact()) {
    finding.details.push_back({"this is fine if the two kernels work on different parts of it"});
  }
  for (const NodeUse side : {earlier, later}) {
    if (const auto level = level_from_words(side.node.worker(), side.use)) finding.formerly.level = level;
  }
  return finding;
}

// Null if the pair is no fault. `more` may add to a new finding.
template <class Snapshot, class More>
Finding* report_pair(Findings& findings, const model::GraphInfo* graph, Snapshot snapshot, NodeUse one, NodeUse other,
                     More more) {
  if (are_of_one_operator(one, other)) return nullptr;
  const NodeUse earlier = one.node.id < other.node.id ? one : other, later = one.node.id < other.node.id ? other : one;
  Sighting sighting{.level = (is_reuse(one, other) ? level_of_reuse : level_of_conflict)(one.use, other.use,
                                                                                         Parallelism::kWithinGraph),
                    .call = later.node.action->call,
                    .buffer = later.use.allocation.get(),
                    .kernels = {later.node.action->kernel, earlier.node.action->kernel},
                    .graph = graph,
                    .counterpart = earlier.node.action->call,
                    .is_second_look = one.use.is_measured() || other.use.is_measured()};
  if (is_reuse(one, other)) sighting.ties = {Tie::of(*earlier.use.allocation)};
  for (const NodeUse& side : {one, other}) {
    if (!side.use.has_argument()) sighting.ties.push_back(Tie::stray_of(side.node.action->call));
  }
  return &findings.report(kInfo, sighting, [&] {
    Finding finding = make_finding(snapshot(), earlier, later);
    more(finding, sighting.level);
    return finding;
  });
}

void note_too_many_pairs(Findings& findings) {
  findings.note_blind_spot("a graph has millions of pairs of overlapping ranges, and not all were compared");
}

void check_whole(const model::Graph& graph, const ReportUnordered& report, Findings& findings) {
  if (!find_unordered_uses(graph, report)) note_too_many_pairs(findings);
}

void check_graph(const model::Graph& graph, Findings& findings) {
  std::shared_ptr<const model::Graph> picture;
  const auto snapshot = [&] { return picture ? picture : picture = model::snapshot(graph); };
  const auto report = [&](NodeUse one, NodeUse other) {
    report_pair(findings, graph.info.get(), snapshot, one, other, [](Finding&, Level) {});
  };
  check_whole(graph, report, findings);
}

class MissingEdge final : public Rule {
 public:
  using Rule::Rule;

  void on_launch(const model::Launch& launch) override {
    const model::Executable& executable = launch.executable;
    if (launch.changes.graph) indexes_.erase(&executable);
    if ((!launch.changes.graph && launch.changes.edits.empty())) return;
    const ReportUnordered report = [&](NodeUse one, NodeUse other) { report_inferred(executable, one, other); };
    if (launch.changes.graph) return check_whole(executable.graph(), report, findings_);
    UseIndex& index = indexes_.try_emplace(&executable, executable.graph(), launch.changes.edits).first->second;
    index.apply(launch.changes.edits, report);
  }

  void on_measured(const std::shared_ptr<const model::Measurement>& measurement) override {
    const auto executable = measurement->executable.lock();
    if (!executable) return;
    const MeasuredGraph measured(*measurement);
    if (!measured.has_compared_all()) note_too_many_pairs(findings_);
    for (const MeasuredGraph::Overlap& race : measured.races()) {
      report_pair(
          findings_, &executable->info(), [&executable] { return executable->snapshot(); }, race.one, race.other,
          [&](Finding& finding, Level) {
            finding.details.push_back(describe_overlap(race.other.use, race.one.use, measurement->launch));
          });
    }
    doubts_.measure([&measured](const Pair& pair) {
      return pair.buffer ? measured.contact_of(pair.one, pair.other, *pair.buffer) : Contact::kUnmeasured;
    });
  }

  void on_process_end() override { doubts_.settle(findings_); }

  void on_executable_retired(const model::Executable& executable, bool /*destroyed*/) override {
    indexes_.erase(&executable);
  }

 private:
  struct Pair {
    model::NodeId one{}, other{};
    model::AllocationRef buffer;  // null if they have not the same
    auto operator<=>(const Pair&) const = default;
  };

  void report_inferred(const model::Executable& executable, NodeUse one, NodeUse other) {
    Finding* finding = report_pair(
        findings_, &executable.info(), [&executable] { return executable.snapshot(); }, one, other,
        [this](Finding& made, Level level) {
          if (level == Level::kNote && !is_measured_) made.details.push_back(suggest_footprints());
        });
    if (finding != nullptr && is_measured_)
      doubts_.add(*finding, {one.node.id, other.node.id,
                             one.use.allocation == other.use.allocation ? one.use.allocation : nullptr});
  }

  bool is_measured_ = process_.facts().has(events::Probe::kFootprints);
  Doubts<Pair> doubts_;
  std::unordered_map<const model::Executable*, UseIndex> indexes_;
};

}  // namespace

const RuleEntry& missing_edge() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<MissingEdge>, check_graph};
  return kEntry;
}

}  // namespace graphlint::analyzers
