// What a comparison with a reference reports. analyzers/compare/ finds these, and names the first that applies.
#include "analyzers/rule.h"

namespace graphlint::analyzers {

const RuleEntry& frozen_control_flow() {
  static constexpr RuleInfo kInfo{
      .id = "frozen-control-flow",
      .level = Level::kError,
      .summary = "A graph replays the branch that its capture took, in a step where eager mode takes another.",
      .what_happens =
          "The results are those of the other branch. With --against, this finding points at the first call that "
          "differs: the graph's, or the reference's where the graph has none. A random draw that only one of the runs "
          "makes counts too.",
      .why =
          "A capture records the work that the host issued once. The host's `if`, its loops and its choice of kernel "
          "do not run again.",
      .bug = R"code(if adapted:  # False during the capture
    y.addmm_(x @ down, up))code",
      .fix = R"code(graphs = {adapted: capture(adapted) for adapted in (False, True)}
graphs[adapted].replay())code",
      .stays_quiet =
          "Other work that gives the same values, such as a capturable optimiser's, and copies into static buffers.",
  };
  static constexpr RuleEntry kEntry{kInfo, nullptr};
  return kEntry;
}

const RuleEntry& frozen_argument() {
  static constexpr RuleInfo kInfo{
      .id = "frozen-argument",
      .level = Level::kError,
      .summary = "A graph replays a number, grid, shape or offset that changes in eager mode.",
      .what_happens =
          "Every launch computes with the value of the capture. With --against, this finding points at the captured "
          "call whose result is the first to differ, and lists the reference's values.",
      .why =
          "A node keeps its arguments by value. Only what lies in memory that it points at can change between "
          "launches.",
      .bug = R"code(optimizer = SGD(parameters, lr=0.2)
...
optimizer.param_groups[0]["lr"] = 0.1  # after the capture)code",
      .fix = R"code(optimizer = SGD(parameters, lr=torch.tensor(0.2, device="cuda"))
...
optimizer.param_groups[0]["lr"].fill_(0.1))code",
      .stays_quiet = "An argument that differs while the results agree, such as an upper bound or a padded size.",
  };
  static constexpr RuleEntry kEntry{kInfo, nullptr};
  return kEntry;
}

const RuleEntry& overwritten_output() {
  static constexpr RuleInfo kInfo{
      .id = "overwritten-output",
      .level = Level::kError,
      .summary = "A launch's result is read after a later launch has overwritten it.",
      .what_happens =
          "Two results that should differ are the same. With --against, this finding points at the line that reads the "
          "older one.",
      .why = "Eager work returns a new tensor each time. A graph writes to the same buffers in every launch.",
      .bug = R"code(plain = predict(blank)    # both return the static output
guided = predict(prompt)
mix(plain, guided))code",
      .fix = R"code(plain = predict(blank).clone()
guided = predict(prompt)
mix(plain, guided))code",
      .stays_quiet = "A result that is copied, or last read, before the next launch.",
  };
  static constexpr RuleEntry kEntry{kInfo, nullptr};
  return kEntry;
}

const RuleEntry& replay_diverges() {
  static constexpr RuleInfo kInfo{
      .id = "replay-diverges",
      .level = Level::kError,
      .summary = "A launch computes other values than eager mode, and the calls show no cause.",
      .what_happens =
          "With --against, this finding points at the first captured call whose result differs, and says which operand "
          "and rows do, and who wrote them last. It is a warning if the difference is seen only in memory of unknown "
          "type, or if it came with an upload after the runs had agreed, since they may have had other requests. It is "
          "a note if the floats that the host reads afterwards agree.",
      .why =
          "A graph has state that eager mode has not: the rows of its padding, whatever its warm-up left, and buffers "
          "whose reset lies outside it.",
      .bug = R"code(static_slots[:rows].copy_(slots)  # the rest keep the last batch's
graph.replay())code",
      .fix = R"code(static_slots[:rows].copy_(slots)
static_slots[rows:].fill_(SPARE_SLOT)
graph.replay())code",
      .stays_quiet =
          "Rounding, a difference that nothing reads, rows that only the graph has, and whatever follows a random draw "
          "or another input.",
  };
  static constexpr RuleEntry kEntry{kInfo, nullptr};
  return kEntry;
}

}  // namespace graphlint::analyzers
