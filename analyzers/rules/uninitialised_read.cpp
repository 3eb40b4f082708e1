#include <fmt/core.h>

#include <unordered_map>
#include <vector>

#include "analyzers/describe.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "uninitialised-read",
    .level = Level::kError,
    .summary = "A launch reads a buffer whose only writer is in a graph that has not run.",
    .what_happens =
        "The results are garbage until the other graph happens to be launched. It is a warning if the reader was "
        "launched only once, and a note if the buffer was written before its second launch, since the first may have "
        "been a trial.",
    .why =
        "A capture records work and runs none. A table that is built on first use, if that is inside a capture, gets "
        "its memory and its place in the cache, but no contents.",
    .bug = R"(for rows in (8, 2):
    graphs[rows] = capture(model, rows)  # the first call builds a cached table
graphs[2].replay())",
    .fix = R"(model(example)  # builds it for real
for rows in (8, 2):
    graphs[rows] = capture(model, rows)
graphs[2].replay())",
    .stays_quiet =
        "A buffer that any work which has run could have written, and one that was not allocated during a capture, "
        "since it may have been written through a pointer that no trace shows.",
};

bool may_have_contents(const model::Allocation& block) {
  return block.is_written_by_launch || block.last_filled.serial != 0;
}

class UninitialisedRead final : public Rule {
 public:
  using Rule::Rule;

  void on_launch(const model::Launch& launch) override {
    if (launch.failed) return;
    if (!first_reads_.empty()) settle(launch.executable, Level::kError);
    for (const auto& [block, touches] : launch.changes.touches.added) {
      if (block->kind != model::MemoryKind::kBlock || block->produced_in == model::CaptureNumber::kNone ||
          block->released || block->is_host() || !block->traffic.is_filled || may_have_contents(*block) ||
          launch.executable.summary().produces(*block))
        continue;
      if (const model::GraphTouches::Entry* read = touches->only_read_by())
        first_reads_[&launch.executable].push_back({block, *read, launch.call});
    }
  }

  void on_executable_retired(const model::Executable& executable, bool /*destroyed*/) override {
    settle(executable, Level::kWarning);
  }

 private:
  struct Read {
    model::AllocationRef block;
    model::GraphTouches::Entry by;
    model::Call launch;
  };

  void settle(const model::Executable& executable, Level level) {
    const auto reads = first_reads_.extract(&executable);
    if (!reads) return;
    for (const Read& read : reads.mapped()) {
      const Sighting sighting{.level = may_have_contents(*read.block) ? Level::kNote : level,
                              .call = read.by.worker.call,
                              .buffer = read.block.get(),
                              .kernels = {read.by.worker.kernel},
                              .graph = &executable.info(),
                              .ties = {{Tie::To::kExecutable, executable.instantiated.serial}}};
      findings_.report(kInfo, sighting, [&] { return make_finding(executable, read); });
    }
  }

  static Finding make_finding(const model::Executable& executable, const Read& read) {
    return {
        .message = name_of(executable.info()) + " reads a buffer that nothing has written",
        .label = fmt::format("{} {}", describe(read.by.worker), describe_access(read.by.worker, read.by.touch)),
        .details = {{describe(*read.block) + " is filled only by another graph, which had not run", read.block->made},
                    {"the launch was made at " + where(read.launch), read.launch}},
        .help = "make the buffer before any capture, as a warm-up does, or launch the graph that fills it first",
        .picture = {.graph = executable.snapshot(), .nodes = {read.by.worker.node}}};
  }

  std::unordered_map<const model::Executable*, std::vector<Read>> first_reads_;
};

}  // namespace

const RuleEntry& uninitialised_read() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<UninitialisedRead>};
  return kEntry;
}

}  // namespace graphlint::analyzers
