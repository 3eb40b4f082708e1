#include <fmt/core.h>

#include <algorithm>

#include "analyzers/describe.h"
#include "analyzers/running_node.h"
#include "model/process.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "replay-fault",
    .level = Level::kError,
    .summary = "The GPU faulted while graph launches were pending.",
    .what_happens =
        "CUDA returns the error from a later, innocent call, and from every call after it. This finding names the "
        "launches that had not been seen to finish. With --probe progress it points at the node that was running, and "
        "names its launch, its operands and who wrote them last. It is a warning when other work could be the cause, "
        "and a note when the probe shows that no node was running.",
    .why =
        "Launches are asynchronous, and a fault ends the whole context, so the error says nothing about which work "
        "caused it.",
    .bug = R"(indices.copy_(batch)  # may hold an index past the table
graph.replay())",
    .fix = R"(indices.copy_(batch.clamp(max=len(table) - 1))
graph.replay())",
    .stays_quiet = "A fault that another finding explains, and a fault with no launch pending.",
};

Detail who_reports(const model::Failure& failure) {
  return {fmt::format("{} reports {} at {}, but is not its cause", failure.call.name(), failure.result_name,
                      where(failure.call)),
          failure.call};
}

class ReplayFault final : public RunningNodeRule {
 public:
  using RunningNodeRule::RunningNodeRule;

  void on_fault(const model::Fault& fault) override {
    if (fault.pending.empty()) return;
    const model::Progress& progress = process_.progress();
    const bool is_all_marked =
        std::ranges::all_of(fault.pending, [&](const model::Executable* one) { return progress.has_markers(*one); });
    if (const std::vector<Position> positions = progress.positions(); !positions.empty())
      return blame_node(fault, positions, is_all_marked);
    is_all_marked ? acquit(fault) : blame_launches(fault);
  }

 private:
  void blame_node(const model::Fault& fault, const std::vector<Position>& positions, bool is_all_marked) {
    const Position& position = positions.front();
    const bool has_eager_rival =
        fault.eager_work_pending && process_.eager_work().can_overlap(position.executable->last_launch);
    const bool is_certain = is_all_marked && !has_eager_rival && positions.size() == 1 && position.running.size() == 1;
    Sighting sighting = sighting_at(position, is_certain ? Level::kError : Level::kWarning);
    if (has_eager_rival) sighting.ties.push_back(Tie::eager_work());
    for (const Position& other : std::span(positions).subspan(1)) sighting.ties.push_back(Tie::of(*other.executable));

    findings_.report(kInfo, sighting, [&] {
      const model::Worker worker = position.running.front()->worker();
      Finding finding{
          .message = "the GPU faulted in " + name_of_launch(position),
          .label = fmt::format("{}{} had begun, and never ended", describe(worker), kernel_of_operator(worker)),
          .help = "check the indices and lengths that this node was given in that launch",
          .is_crash = true,
          .formerly = {.call = fault.pending.front()->last_launch.call,
                       .level = fault.eager_work_pending ? Level::kWarning : Level::kError}};
      add_context(position, finding);
      for (const Position& other : std::span(positions).subspan(1)) {
        finding.details.push_back(
            {fmt::format("{}, was running too, in {}", describe(*other.running.front()), name_of_launch(other)),
             other.running.front()->action->call});
      }
      if (!is_all_marked) finding.details.push_back({"a graph without markers was pending too, and may be the cause"});
      if (has_eager_rival) finding.details.push_back({"eager work on another stream may be the cause instead"});
      finding.details.push_back(who_reports(fault.noticed_by));
      return finding;
    });
  }

  void acquit(const model::Fault& fault) {
    const model::Executable& latest = *fault.pending.front();
    findings_.report(kInfo, {.level = Level::kNote, .call = fault.noticed_by.call, .graph = &latest.info()}, [&] {
      return Finding{.message = "the GPU faulted, but no graph's node was running",
                     .label = fmt::format("{} reports {}", fault.noticed_by.call.name(), fault.noticed_by.result_name),
                     .help = "look at the eager work; with CUDA_LAUNCH_BLOCKING=1 the call that fails is the cause"};
    });
  }

  void blame_launches(const model::Fault& fault) {
    const model::Executable& latest = *fault.pending.front();
    Sighting sighting{.level = fault.eager_work_pending ? Level::kWarning : Level::kError,
                      .call = latest.last_launch.call,
                      .graph = &latest.info()};
    for (const model::Executable* executable : fault.pending) sighting.ties.push_back(Tie::of(*executable));
    if (fault.eager_work_pending) sighting.ties.push_back(Tie::eager_work());
    findings_.report(kInfo, sighting, [&] { return make_finding(fault); });
  }

  [[nodiscard]] Finding make_finding(const model::Fault& fault) const {
    constexpr std::size_t kMostNamed = 5;
    const model::Executable& latest = *fault.pending.front();
    const model::Failure& failure = fault.noticed_by;
    const bool is_own = failure.call.serial == latest.last_launch.call.serial;
    Finding finding{.message = fmt::format("the GPU faulted while {} was running", name_of(latest.info())),
                    .label = is_own ? "this launch returns " + failure.result_name : "the last launch before the fault",
                    .help = process_.facts().has(events::Probe::kProgress)
                                ? "check the values that the graph was given; compute-sanitizer names the kernel"
                                : "run again with `--probe progress`, which names the node",
                    .is_crash = true,
                    .picture = {.graph = latest.snapshot()}};
    if (!is_own) finding.details.push_back(who_reports(failure));
    std::string names;
    model::for_each_node(latest.graph(), [&](const model::Node& node) {
      const model::Kernel* kernel = node.action->kernel;
      if (kernel == nullptr || finding.kernels.size() > kMostNamed ||
          std::ranges::find(finding.kernels, kernel) != finding.kernels.end())
        return;
      finding.kernels.push_back(kernel);
      names += (names.empty() ? "" : ", ") + (finding.kernels.size() > kMostNamed ? "and more" : name_of(*kernel));
    });
    if (!names.empty()) finding.details.push_back({"its kernels: " + names});
    for (const model::Executable* other :
         std::span(fault.pending).subspan(1, std::min(fault.pending.size() - 1, kMostNamed))) {
      finding.details.push_back(
          {fmt::format("{}, launched at {}, was pending too", name_of(other->info()), where(other->last_launch.call)),
           other->last_launch.call});
    }
    if (fault.eager_work_pending) finding.details.push_back({"eager work was pending too, and may be the cause"});
    return finding;
  }
};

}  // namespace

const RuleEntry& replay_fault() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<ReplayFault>};
  return kEntry;
}

}  // namespace graphlint::analyzers
