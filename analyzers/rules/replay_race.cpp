#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "analyzers/conflict_level.h"
#include "analyzers/describe.h"
#include "analyzers/measured_races.h"
#include "analyzers/pool_ranges.h"
#include "analyzers/rule.h"
#include "model/frameworks/framework.h"
#include "model/process.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "replay-race",
    .level = Level::kError,
    .summary = "A graph launch and other work touch the same bytes, one writes them, and nothing orders the two.",
    .what_happens =
        "The replay reads an input that is half written, or its output is read too early. It is an error for two "
        "exact extents, and a warning where a kernel of unknown extent points at the bytes in question. Anything less "
        "in one buffer is a note: an indexing operator, another offset or an unknown direction. "
        "With `--probe footprints`, it is an error wherever the measured bytes overlap. If they lay apart, a note goes "
        "and a warning becomes one. "
        "It also races with the next owner of a block that was released while the launch still used it.",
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
        "Order through events, also between processes, the legacy stream, host synchronisation or a successful query, "
        "and launches of one "
        "executable graph, which CUDA runs in turn. It is only a note if a host node or a flag could have told the "
        "program that the first was over. A library's clearing of its own new memory is left to the library. Measured "
        "atomics do not race with each other, nor does a flag that a kernel polls.",
};

using Side = model::Conflict::Side;

std::string describe_side(const Side& side) {
  return side.graph != nullptr ? fmt::format("{} in {}", describe(side.worker), name_of(*side.graph))
                               : describe(side.worker);
}

// Measured bytes can meet in two allocations of which the later work's is the released one, or neither.
const model::Allocation& older_buffer_of(const model::Conflict& conflict) {
  const bool is_laters = !conflict.earlier.allocation->released && conflict.later.allocation->released;
  return *(is_laters ? conflict.later : conflict.earlier).allocation;
}

std::string_view help_for(const model::Conflict& conflict) {
  const model::Call& call = (conflict.earlier.graph == nullptr ? conflict.earlier : conflict.later).worker.call;
  if (conflict.is_reuse()) {
    return advice_for(model::Advice::kOrderBlockReuse, conflict.later.allocation->made,
                      "keep a block until the work that uses it has finished, or make its next owner's stream wait");
  }
  const bool is_legacy = conflict.earlier.stream.kind == model::StreamName::Kind::kLegacy ||
                         conflict.later.stream.kind == model::StreamName::Kind::kLegacy;
  return advice_for(
      model::Advice::kOrderStreams, call,
      is_legacy
          ? "use the launch's stream for this, or synchronise: a non-blocking stream does not wait for the legacy "
            "stream, even after cudaMemcpy"
          : "record an event after the first and make the second's stream wait for it, or use one stream for both");
}

Finding make_finding(const model::Conflict& conflict, const Side& blamed, const Side& other) {
  const std::string other_graph = name_of(*other.graph);
  Finding finding{
      .message = blamed.graph != nullptr
                     ? fmt::format("launches of {} and {} race for a buffer", other_graph, name_of(*blamed.graph))
                     : fmt::format("{} races with a launch of {}", describe(blamed.worker), other_graph),
      .label = fmt::format("{} {} {}, on {}", describe_side(blamed), verb_of(blamed.touch),
                           describe(*blamed.allocation), blamed.stream.text()),
      .help = std::string(help_for(conflict))};
  if (!argument_name(blamed.worker, blamed.touch).empty())
    finding.details.push_back({name_of(blamed.worker) + " " + describe_access(blamed.worker, blamed.touch)});
  finding.details.push_back({fmt::format("{} {}, from {}", describe_side(other),
                                         describe_access(other.worker, other.touch), where(other.worker.call)),
                             other.worker.call});
  finding.details.push_back({fmt::format("{} {}, at {}, on {}, and nothing orders the two", other_graph,
                                         &other == &conflict.later ? "is launched afterwards" : "was launched earlier",
                                         where(other.launch), other.stream.text()),
                             other.launch});
  if (const model::Allocation& old = older_buffer_of(conflict); conflict.is_reuse() && old.released) {
    finding.details.push_back(
        {fmt::format("the block was handed out again after {} was released at {}", describe(old), where(*old.released)),
         *old.released});
  }
  if (const std::string_view doubt = doubt_about(blamed.touch, other.touch); !doubt.empty() && !conflict.is_reuse())
    finding.details.push_back({std::string(doubt)});
  for (const Side* side : {&blamed, &other}) {
    if (const auto level = level_from_words(side->worker, side->touch)) finding.formerly.level = level;
  }
  if (conflict.may_be_signalled)
    finding.details.push_back({"this is fine if the program waited for a host function or a flag in between"});
  if (other.executable)
    finding.picture = {
        .graph = other.executable->snapshot(), .nodes = {other.worker.node}, .outside_work = {blamed.worker}};
  return finding;
}

// A framework seeds a graph's generator again before every replay, so its other writes of the seed do not matter.
// Before the first graph they have no stack, but the seed's allocation has.
bool is_seeding(const Side& side) {
  const model::Call& call = side.worker.call.stack != nullptr ? side.worker.call : side.allocation->made;
  return side.graph == nullptr && call.has(&model::Stack::in_graph_machinery);
}

// As cudnnCreate clears the memory that it has just allocated, on a stream that the program cannot reach.
// Here too, only the allocation may have a stack.
bool is_library_set_up(const Side& side) {
  const model::Call &call = side.worker.call, &made = side.allocation->made;
  if (side.graph != nullptr || side.worker.kernel != nullptr || !made.has(&model::Stack::in_vendor_library))
    return false;
  return call.stack == nullptr || (made.location() == call.location() && made.name() == call.name());
}

Ties ties_of(const model::Conflict& conflict, const Side& blamed) {
  const model::Allocation& buffer = older_buffer_of(conflict);
  Ties ties;
  if (blamed.graph == nullptr) ties = {Tie::work_of(blamed.worker.call), Tie::site_of(blamed.worker.call)};
  if (buffer.graph_memory || (buffer.released && !buffer.is_kept_for_graphs())) ties.push_back(Tie::of(buffer));
  if (buffer.graph_memory && conflict.earlier.graph != nullptr &&
      conflict.earlier.graph->number == buffer.graph_memory->owner)
    ties.push_back(Tie::birth_of(buffer));
  for (const Side* side : {&conflict.earlier, &conflict.later}) {
    if (!side->touch.has_argument()) ties.push_back(Tie::stray_of(side->worker.call));
  }
  return ties;
}

class ReplayRace final : public Rule {
 public:
  using Rule::Rule;

  void on_conflict(const model::Conflict& conflict) override {
    Finding* finding = report(conflict, nullptr);
    if (finding != nullptr && is_measured_) measured_.doubt(*finding, conflict);
  }

  void on_measured(const std::shared_ptr<const model::Measurement>& measurement) override {
    measured_.add(measurement, [this](const model::Conflict& conflict, const Detail& bytes) {
      if (Finding* finding = report(conflict, &bytes)) measured_.doubt(*finding, conflict);
    });
  }

  void on_process_end() override { measured_.settle(); }

  // Graphs that share a pool write the same addresses through different blocks.
  void on_launch(const model::Launch& launch) override {
    const model::Executable& executable = launch.executable;
    if (executable.summary().pools.empty() || launch.failed) return;
    PoolRanges& ranges = written_[&executable];
    if (launch.changes.graph) ranges = PoolRanges(executable.summary());
    for (const model::Summary::PoolState& state : executable.summary().pools) {
      const model::Executable* previous = std::exchange(last_in_pool_[state.pool->number], &executable);
      const auto theirs = written_.find(previous);
      if (theirs == written_.end() || process_.timeline().precedes(previous->last_launch.epoch, launch.stream) ||
          !ranges.overlaps(theirs->second))
        continue;
      findings_.report(kInfo, {.level = Level::kWarning, .call = launch.call, .graph = &executable.info()},
                       [&] { return make_pool_finding(launch, *previous); });
    }
  }

  void on_executable_retired(const model::Executable& executable, bool /*destroyed*/) override {
    if (written_.erase(&executable) == 0) return;
    for (const model::Summary::PoolState& state : executable.summary().pools) {
      if (last_in_pool_[state.pool->number] == &executable) last_in_pool_.erase(state.pool->number);
    }
  }

 private:
  Finding* report(const model::Conflict& conflict, const Detail* measured) {
    const bool blames_earlier = conflict.earlier.graph == nullptr;
    const Side& blamed = blames_earlier ? conflict.earlier : conflict.later;
    const Side& other = blames_earlier ? conflict.later : conflict.earlier;
    if (std::min(blamed.touch.certainty, other.touch.certainty) == model::Certainty::kPadding || is_seeding(blamed) ||
        is_library_set_up(blamed))
      return nullptr;

    const auto level_of = conflict.is_reuse() ? level_of_reuse : level_of_conflict;
    const Sighting sighting{.level = conflict.may_be_signalled
                                         ? Level::kNote
                                         : level_of(blamed.touch, other.touch, Parallelism::kAcrossLaunches),
                            .call = blamed.graph != nullptr ? blamed.launch : blamed.worker.call,
                            .buffer = blamed.allocation,
                            .kernels = {blamed.worker.kernel, other.worker.kernel},
                            .graph = other.graph,
                            .ties = ties_of(conflict, blamed),
                            .is_second_look = measured != nullptr};
    return &findings_.report(kInfo, sighting, [&] {
      Finding finding = make_finding(conflict, blamed, other);
      if (measured != nullptr) finding.details.push_back(*measured);
      if (sighting.level == Level::kNote && !is_measured_ && !conflict.may_be_signalled)
        finding.details.push_back(suggest_footprints());
      return finding;
    });
  }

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

  bool is_measured_ = process_.facts().has(events::Probe::kFootprints);
  MeasuredRaces measured_{process_.timeline(), findings_};
  std::unordered_map<const model::Executable*, PoolRanges> written_;
  std::unordered_map<std::uint32_t, const model::Executable*> last_in_pool_;
};

}  // namespace

const RuleEntry& replay_race() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<ReplayRace>};
  return kEntry;
}

}  // namespace graphlint::analyzers
