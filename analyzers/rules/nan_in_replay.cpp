#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "analyzers/describe.h"
#include "analyzers/nan_flow.h"
#include "analyzers/operand_words.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "nan-in-replay",
    .level = Level::kError,
    .summary = "A node makes a NaN from inputs that have none, and it reaches state or a result that is used.",
    .what_happens =
        "The results are NaN, or the tokens are garbage, many nodes after the cause. With --probe values this finding "
        "names the node, its operand and the row, in any launch. For a node of a backward pass it points at the "
        "forward call. A NaN is used when it is copied to the host, turned into an integer, compared by eager work, "
        "written to a weight, or carried into the graph's next launch. It is a warning if one of the node's inputs "
        "could not be searched, and a note if the program only tests for it.",
    .why =
        "A graph always runs at its captured size, so it also computes rows that are only padding. Their lengths of "
        "zero give 0/0, which spreads to the real rows through anything that is taken over the whole batch.",
    .bug = R"(lengths[rows:] = 0  # the padding's mean is 0/0
graph.replay())",
    .fix = R"(lengths[rows:] = 1
graph.replay())",
    .stays_quiet =
        "Infinities, as in masks; the steps that a gradient scaler skips; a NaN that is masked away, or lies in "
        "padding that nothing outside the graph reads; one that came in from outside, or that a node was told to "
        "write.",
};

using model::ActionValues;
using model::OperandValues;
using Origin = NanFlow::Origin;

// How a NaN came to matter.
struct Consequence {
  std::shared_ptr<const Origin> origin;
  Level level{};
  Detail detail;
};

template <class Predicate>
bool has_only_outputs(const ActionValues& action, Predicate is_of_type) {
  return std::ranges::any_of(action.operands, &OperandValues::is_output) &&
         std::ranges::all_of(action.operands, [&](const OperandValues& operand) {
           return !operand.is_output() || is_of_type(*operand.layout);
         });
}

bool is_truth(const model::Layout& layout) { return layout.type() == "bool"; }
bool is_index(const model::Layout& layout) { return layout.type() == "int64" || layout.type() == "int32"; }

// As in x != x, or a comparison with infinity.
bool tests_for_nan(const ActionValues& action, const OperandValues& input) {
  return std::ranges::count(action.operands, input.address, &OperandValues::address) > 1 ||
         (action.action->operator_call &&
          std::ranges::any_of(action.action->operator_call->numbers, [](const events::Number& number) {
            return number.kind == events::Number::Kind::kReal && std::isinf(std::bit_cast<double>(number.bits));
          }));
}

// Overflow is part of mixed-precision training, from the backward pass up to the scaler's check.
bool can_be_planned_overflow(const Origin& origin) {
  const model::Action& action = *origin.action.action;
  return action.call.has(&model::Stack::in_backward_pass) || action.call.has(&model::Stack::in_optimiser) ||
         (action.operator_call && action.operator_call->forward != nullptr);
}

model::Call line_of(const model::Action& action) {
  model::Call call = action.call;
  if (action.operator_call && action.operator_call->forward != nullptr) call.stack = action.operator_call->forward;
  return call;
}

class NanInReplay final : public Rule {
 public:
  using Rule::Rule;

  void on_reading(const model::Reading& reading) override {
    for (const ActionValues& action : reading.actions) {
      if (std::ranges::all_of(action.operands, [](const OperandValues& operand) { return operand.nan_rows == 0; }))
        continue;
      const model::Operator* op = operator_in(action.action->scope);
      has_skipped_steps_ |= op != nullptr && op->finds_overflow;
      const NanFlow::Step step = flow_.follow(reading.launch, action);
      for (const NanFlow::Passage& input : step.inputs)
        judge_input(reading.launch, action, input, !step.outputs.empty());
      for (const NanFlow::Passage& output : step.outputs) judge_output(action, output);
    }
  }

  void on_process_end() override {
    if (has_skipped_steps_) return;
    for (const auto& [place, consequence] : unless_skipped_) report(consequence);
  }

 private:
  // Inside a graph, padding is computed and converted like any other row, and masks are made from comparisons.
  void judge_input(const model::Launched* launch, const ActionValues& action, const NanFlow::Passage& input,
                   bool is_passed_on) {
    const OperandValues& operand = *input.operand;
    if (!is_touched_whole(action, operand) && !are_all_rows(operand, operand.nan_rows)) return;
    if (launch != nullptr && are_last_rows(operand, operand.nan_rows)) return;
    const auto reach = [&](Level level, std::string_view verb) {
      consider({input.origin, level, what_happens_in(action, operand, verb)});
    };
    if (copies_to_host(*action.action)) return reach(Level::kError, "copies it to the host from");
    if (has_only_outputs(action, is_index)) return reach(Level::kError, "makes integers of it, from");
    if (launch == nullptr && has_only_outputs(action, is_truth))
      return tests_for_nan(action, operand) ? reach(Level::kNote, "tests for it in")
                                            : reach(Level::kError, "compares it, in");
    const bool is_carried_over = launch != nullptr && input.written_in != 0 &&
                                 input.written_in != launch->call.serial &&
                                 input.origin->launch.graph->info == launch->graph->info;
    if (is_carried_over && is_passed_on && is_touched_whole(action, operand))
      reach(Level::kError, "carries it into a later launch, through");
  }

  void judge_output(const ActionValues& action, const NanFlow::Passage& output) {
    const model::Use* use = action.use_of(*output.operand);
    if (use != nullptr && use->allocation->is_weight && is_touched_whole(action, *output.operand) &&
        !are_last_rows(*output.operand, output.operand->nan_rows))
      report({output.origin, Level::kError, what_happens_in(action, *output.operand, "writes it to")});
  }

  static Detail what_happens_in(const ActionValues& action, const OperandValues& operand, std::string_view verb) {
    return {fmt::format("{} at {} {} {} of {}", describe(action.worker()), where(action.action->call), verb,
                        name_rows(operand, operand.nan_rows, operand.nan_offset), describe(action, operand)),
            action.action->call};
  }

  void consider(Consequence consequence) {
    if (!can_be_planned_overflow(*consequence.origin)) return report(consequence);
    Consequence& known = unless_skipped_[consequence.origin->action.action->call.serial];
    if (!known.origin || consequence.level > known.level) known = std::move(consequence);
  }

  void report(const Consequence& consequence) {
    const Origin& origin = *consequence.origin;
    const model::Action& action = *origin.action.action;
    const Sighting sighting{
        .level = std::min(consequence.level, origin.unsearched_input ? Level::kWarning : Level::kError),
        .call = line_of(action),
        .kernels = {action.kernel},
        .graph = origin.launch.graph->info.get(),
        .ties = {{Tie::To::kExecutable, origin.launch.instantiated.serial}},
        .when = origin.launch.call.serial};
    std::pair<std::uint64_t, Level>& last = last_reported_[sighting.call.stack];
    if (last.first == origin.launch.call.serial && last.second >= sighting.level) return;
    last = {origin.launch.call.serial, sighting.level};
    findings_.report(kInfo, sighting, [&] { return make_finding(consequence); });
  }

  static Finding make_finding(const Consequence& consequence) {
    const auto& [launch, action, output, unsearched] = *consequence.origin;
    const model::Worker worker = action.worker();
    const bool is_gradient = line_of(*action.action).stack != action.action->call.stack;
    Finding finding{
        .message = "a NaN arises in " + name_of(launch),
        .label =
            fmt::format("{}{}{} makes it from inputs that have none", is_gradient ? "in this call's gradient, " : "",
                        describe(worker), kernel_of_operator(worker)),
        .details = {{fmt::format("it lies in {} of {}", name_rows(output, output.nan_rows, output.nan_offset),
                                 describe(action, output))}},
        .help = are_last_rows(output, output.nan_rows)
                    ? "if the last rows are padding, give them inputs that are harmless, such as a length of 1"
                    : "check what this node was given in that launch: 0/0, inf-inf and 0*inf give a NaN, as does a row "
                      "that is masked whole",
        .picture = {.graph = launch.graph, .nodes = {action.node}}};
    for (const OperandValues& operand : action.operands) {
      if (operand.has_infinity && !operand.is_output() && finding.details.size() < 4)
        finding.details.push_back({describe(action, operand) + " holds infinities"});
    }
    if (unsearched)
      finding.details.push_back(
          {fmt::format("its input {} was not searched, and may have held the NaN", describe(*unsearched))});
    finding.details.push_back({"that launch was made at " + where(launch.call), launch.call});
    finding.details.push_back(consequence.detail);
    return finding;
  }

  NanFlow flow_;
  bool has_skipped_steps_ = false;
  std::map<std::uint64_t, Consequence> unless_skipped_;                           // by the node
  std::map<const model::Stack*, std::pair<std::uint64_t, Level>> last_reported_;  // so that a launch counts once
};

}  // namespace

const RuleEntry& nan_in_replay() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<NanInReplay>};
  return kEntry;
}

}  // namespace graphlint::analyzers
