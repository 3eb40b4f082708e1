#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "analyzers/conflict_level.h"
#include "analyzers/describe.h"
#include "analyzers/pool_ranges.h"
#include "analyzers/rule.h"
#include "model/process.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "replay-race",
    .level = Level::kError,
    .summary = "A graph launch and other work touch the same bytes, one writes them, and nothing orders the two.",
    .what_happens =
        "The replay reads an input that is half written, or its output is read too early. It is an error for two "
        "exact ranges, and otherwise a warning, or a note when neither kernel is known to write or to only read.",
    .why =
        "A launch is ordered only with its own stream. Work on another stream needs an event or a synchronisation, "
        "and even cudaMemcpy from pageable memory may return before the data has arrived.",
    .bug = R"(cudaMemcpyAsync(input, batch, bytes, cudaMemcpyDefault, loader);
cudaGraphLaunch(exec, stream);)",
    .fix = R"(cudaMemcpyAsync(input, batch, bytes, cudaMemcpyDefault, loader);
cudaEventRecord(loaded, loader);
cudaStreamWaitEvent(stream, loaded);
cudaGraphLaunch(exec, stream);)",
    .stays_quiet =
        "Order through events, the legacy stream, host synchronisation or a successful query, and launches of one "
        "executable graph, which CUDA runs in turn.",
};

using Side = model::Conflict::Side;

std::string describe_side(const Side& side) {
  return side.graph != nullptr ? fmt::format("{} in {}", describe(side.worker), name_of(*side.graph))
                               : describe(side.worker);
}

std::string help_for(const Side& blamed, const Side& other) {
  if (blamed.worker.call.has(&model::Stack::in_pytorch) && blamed.worker.call.has(&model::Stack::has_python)) {
    return "order the two streams with `wait_stream`, before the replay for an input and after it for an output";
  }
  const bool is_legacy =
      blamed.stream.kind == model::StreamName::Kind::kLegacy || other.stream.kind == model::StreamName::Kind::kLegacy;
  return is_legacy
             ? "use the launch's stream for this, or synchronise: a non-blocking stream does not wait for the legacy "
               "stream, even after cudaMemcpy"
             : "record an event after the first and make the second's stream wait for it, or use one stream for both";
}

Finding make_finding(const model::Conflict& conflict, const Side& blamed, const Side& other) {
  const std::string other_graph = name_of(*other.graph);
  Finding finding{
      .message = blamed.graph != nullptr
                     ? fmt::format("launches of {} and {} race for a buffer", other_graph, name_of(*blamed.graph))
                     : fmt::format("{} races with a launch of {}", describe(blamed.worker), other_graph),
      .label = fmt::format("{} {} {}, on {}", describe_side(blamed), verb_of(blamed.touch),
                           describe(conflict.allocation), blamed.stream.text()),
      .help = help_for(blamed, other)};
  finding.details.push_back({fmt::format("{} {}, from {}", describe_side(other),
                                         describe_access(other.worker, other.touch), where(other.worker.call)),
                             other.worker.call});
  finding.details.push_back(
      {fmt::format("{} is launched {} at {}, on {}, and nothing orders the two", other_graph,
                   &other == &conflict.later ? "afterwards" : "before", where(other.launch), other.stream.text()),
       other.launch});
  for (const Side* side : {&blamed, &other}) {
    if (side->worker.kernel != nullptr) finding.kernels.push_back(side->worker.kernel);
  }
  if (other.executable)
    finding.picture = {
        .graph = other.executable->snapshot(), .nodes = {other.worker.node}, .outside_work = {blamed.worker}};
  return finding;
}

class ReplayRace final : public Rule {
 public:
  using Rule::Rule;

  void on_conflict(const model::Conflict& conflict) override {
    const auto& own = conflict.allocation.graph_memory;
    const bool is_allocation_order =
        own && conflict.earlier.graph != nullptr && conflict.earlier.graph->number == own->owner;
    const bool is_stale = conflict.allocation.released && !conflict.allocation.pool && conflict.later.graph != nullptr;
    if (is_allocation_order || is_stale ||
        std::min(conflict.earlier.touch.evidence, conflict.later.touch.evidence) == model::Evidence::kPadding)
      return;
    const bool blames_earlier = conflict.earlier.graph == nullptr;
    const Side& blamed = blames_earlier ? conflict.earlier : conflict.later;
    const Side& other = blames_earlier ? conflict.later : conflict.earlier;
    // PyTorch reseeds a graph's generator before every replay, so its other writes of the seed are of no consequence.
    if (blamed.graph == nullptr && blamed.worker.call.has(&model::Stack::in_graph_machinery)) return;
    findings_.report(kInfo, level_of_conflict(blamed.touch, other.touch, Parallelism::kAcrossLaunches),
                     blamed.graph != nullptr ? blamed.launch : blamed.worker.call,
                     [&] { return make_finding(conflict, blamed, other); });
  }

  // Graphs that share a pool write the same addresses through different blocks.
  void on_launch(model::Launch& launch) override {
    const model::Executable& executable = launch.executable;
    if (executable.summary().pools.empty() || launch.failed) return;
    PoolRanges& ranges = written_[&executable];
    if (launch.changes.graph) ranges = PoolRanges(executable.summary());
    for (const auto& [pool, is_private] : executable.summary().pools) {
      const model::Executable* previous = std::exchange(last_in_pool_[pool->number], &executable);
      const auto theirs = written_.find(previous);
      if (theirs == written_.end() || process_.timeline().precedes(previous->last_launch.epoch, launch.stream) ||
          !ranges.overlaps(theirs->second))
        continue;
      findings_.report(kInfo, Level::kWarning, launch.call, [&] { return make_pool_finding(launch, *previous); });
    }
  }

  void on_executable_retired(const model::Executable& executable, bool /*destroyed*/) override {
    if (written_.erase(&executable) == 0) return;
    for (const auto& [pool, is_private] : executable.summary().pools) {
      if (last_in_pool_[pool->number] == &executable) last_in_pool_.erase(pool->number);
    }
  }

 private:
  static Finding make_pool_finding(const model::Launch& launch, const model::Executable& previous) {
    const model::Call& other = previous.last_launch.call;
    return {.message = fmt::format("{} and {} share a pool, and can run at the same time", name_of(previous.info()),
                                   name_of(launch.executable.info())),
            .label = "launched on " + launch.stream.name.text(),
            .details = {{fmt::format("the other is launched at {}, on {}, and both write the same blocks", where(other),
                                     previous.last_launch.stream.text()),
                         other}},
            .help = "replay them on one stream, or give each a pool of its own",
            .picture = {.graph = launch.executable.snapshot()}};
  }

  std::unordered_map<const model::Executable*, PoolRanges> written_;
  std::unordered_map<std::uint32_t, const model::Executable*> last_in_pool_;
};

}  // namespace

const RuleEntry& replay_race() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<ReplayRace>};
  return kEntry;
}

}  // namespace graphlint::analyzers
