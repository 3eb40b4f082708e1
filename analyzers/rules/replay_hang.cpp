#include <fmt/core.h>

#include "analyzers/describe.h"
#include "analyzers/running_node.h"
#include "model/process.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "replay-hang",
    .level = Level::kError,
    .summary = "The run was stopped while a launch had stood in one node for seconds.",
    .what_happens =
        "The program waits for ever, in some later call. With --probe progress, this finding points at the node that "
        "began and did not end, once the run is stopped by --timeout or a signal, or when the raw logs of one that "
        "still hangs are checked.",
    .why =
        "A kernel that waits for a flag, a ticket or a peer is replayed with the arguments of its capture, so it can "
        "wait for something that happens only once, or that another rank never gets to.",
    .bug = R"(publish<<<1, 1, 0, stream>>>(ticket, step);  // every replay publishes the captured step
wait_for<<<1, 1, 0, stream>>>(ticket, device_step);)",
    .fix = R"(publish<<<1, 1, 0, stream>>>(ticket, device_step);
wait_for<<<1, 1, 0, stream>>>(ticket, device_step);)",
    .stays_quiet =
        "A program that is stopped while its launches make progress or while it is idle, a slow node that did end, "
        "and a program that exits by itself. A stall counts from 3 seconds.",
};

class ReplayHang final : public RunningNodeRule {
 public:
  using RunningNodeRule::RunningNodeRule;

  void on_process_end() override {
    using How = events::ProcessEnded::How;
    const model::ProcessFacts& facts = process_.facts();
    const bool was_asked_to_end = facts.ended_with_its_trace || facts.stopped_by_job;
    const bool was_stopped = facts.ending == How::kCutOff || (facts.ending == How::kFinished && was_asked_to_end);
    if (!was_stopped || facts.stalls.empty()) return;
    for (const Position& position : process_.progress().positions()) {
      if (position.seconds != 0)
        findings_.report(kInfo, sighting_at(position, Level::kError), [&] { return make_finding(position); });
    }
  }

 private:
  [[nodiscard]] Finding make_finding(const Position& position) const {
    const model::Worker worker = position.running.front()->worker();
    Finding finding{.message = name_of_launch(position) + " hangs",
                    .label = fmt::format("{}{} had run for at least {} when the recording ended", describe(worker),
                                         kernel_of_operator(worker), count_of(position.seconds, "second")),
                    .help = "find what this node waits for, and why that does not happen in this launch",
                    .is_crash = true};
    add_context(position, finding);
    return finding;
  }
};

}  // namespace

const RuleEntry& replay_hang() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<ReplayHang>};
  return kEntry;
}

}  // namespace graphlint::analyzers
