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

  void on_fault(const model::Fault& fault) override {
    if (fault.pending.empty()) return;
    const model::Executable& latest = *fault.pending.front();
    Sighting sighting{.level = fault.eager_work_pending ? Level::kWarning : Level::kError,
                      .call = latest.last_launch.call,
                      .graph = &latest.info()};
    for (const model::Executable* executable : fault.pending) sighting.ties.push_back(Tie::of(*executable));
    if (fault.eager_work_pending) sighting.ties.push_back(Tie::eager_work());
    findings_.report(kInfo, sighting, [&] { return make_finding(fault); });
  }

 private:
  static Finding make_finding(const model::Fault& fault) {
    constexpr std::size_t kMostNamed = 5;
    const model::Executable& latest = *fault.pending.front();
    const model::Failure& failure = fault.noticed_by;
    const bool is_own = failure.call.serial == latest.last_launch.call.serial;
    Finding finding{.message = fmt::format("the GPU faulted while {} was running", name_of(latest.info())),
                    .label = is_own ? "this launch returns " + failure.result_name : "the last launch before the fault",
                    .help =
                        "check the values that the graph was given; compute-sanitizer, or running its work eagerly, "
                        "names the kernel",
                    .is_crash = true,
                    .picture = {.graph = latest.snapshot()}};
    if (!is_own) {
      finding.details.push_back({fmt::format("{} reports {} at {}, but is not its cause", failure.call.name(),
                                             failure.result_name, where(failure.call)),
                                 failure.call});
    }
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
