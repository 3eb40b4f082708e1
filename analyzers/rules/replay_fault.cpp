#include <fmt/core.h>

#include <algorithm>

#include "analyzers/describe.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "replay-fault",
    .level = Level::kError,
    .summary = "The GPU faulted while graph launches were pending.",
    .what_happens =
        "CUDA returns the error from a later, innocent call, and from every call after it. This finding names the "
        "launches that had not been seen to finish. It is a warning when eager work was pending too.",
    .why =
        "Launches are asynchronous, and a fault ends the whole context, so the error says nothing about which work "
        "caused it.",
    .bug = R"(indices.copy_(batch)  # may hold an index past the table
graph.replay())",
    .fix = R"(indices.copy_(batch.clamp(max=len(table) - 1))
graph.replay())",
    .stays_quiet = "A fault that another finding explains, and a fault with no launch pending.",
};

class ReplayFault final : public Rule {
 public:
  using Rule::Rule;

  void on_work(model::Work& work) override {
    if (!work.explained) return;
    for (const model::Use& use : work.uses) has_doomed_work_ |= use.allocation && use.allocation->graph_memory;
  }

  void on_fault(const model::Fault& fault) override {
    if (fault.pending.empty() || has_doomed_work_ || std::ranges::any_of(fault.pending, &model::Executable::condemned))
      return;
    findings_.report(kInfo, fault.eager_work_pending ? Level::kWarning : Level::kError,
                     fault.pending.front()->last_launch.call, [&] { return make_finding(fault); });
  }

 private:
  static Finding make_finding(const model::Fault& fault) {
    constexpr std::size_t kMostNamed = 5;
    const model::Executable& latest = *fault.pending.front();
    const model::Failure& failure = fault.noticed_by;
    Finding finding{.message = fmt::format("the GPU faulted while {} was running", name_of(latest.info())),
                    .label = "the last launch before the fault",
                    .details = {{fmt::format("{} reports {} at {}, but is not its cause", failure.call.name(),
                                             failure.result_name, where(failure.call)),
                                 failure.call}},
                    .help =
                        "check the values that the graph was given; compute-sanitizer, or running its work eagerly, "
                        "names the kernel",
                    .picture = {.graph = latest.snapshot()}};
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

  bool has_doomed_work_ = false;  // graph-allocation-order has reported eager work that is bound to fault
};

}  // namespace

const RuleEntry& replay_fault() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<ReplayFault>};
  return kEntry;
}

}  // namespace graphlint::analyzers
