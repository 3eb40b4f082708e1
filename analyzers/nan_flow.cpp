#include "analyzers/nan_flow.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "analyzers/operand_words.h"
#include "analyzers/scalars.h"

namespace graphlint::analyzers {
namespace {

using model::ActionValues;
using model::OperandValues;
using Role = OperandValues::Role;

constexpr std::uint64_t kBlockRounding = 512;

// Inputs are read after the action, so one that shares memory with an output shows that output.
bool is_nan_input(const ActionValues& action, const OperandValues& operand) {
  const auto covers_it = [&operand](const OperandValues& other) {
    const model::Address nan = operand.address + operand.layout->offset_of(operand.nan_offset);
    return other.is_output() && other.nan_rows != 0 && nan == other.address + other.layout->offset_of(other.nan_offset);
  };
  if (operand.nan_rows == 0) return false;
  if (operand.role == Role::kBefore) return !ignores_old_contents(action, operand);
  return operand.role == Role::kRead && std::ranges::none_of(action.operands, covers_it);
}

// What an action may have left alone is new only in rows that had none before. A recycled block has the bits of NaNs
// in many rows, so in one that is only written it is enough that the first has moved.
OperandValues with_new_nans(const ActionValues& action, OperandValues output) {
  if (is_touched_whole(action, output)) return output;
  for (const OperandValues& before : action.operands) {
    if (before.role != Role::kBefore || before.address != output.address || before.layout != output.layout) continue;
    const bool is_rewritten = ignores_old_contents(action, output) && before.nan_offset != output.nan_offset;
    if (!is_rewritten || (output.nan_rows & ~before.nan_rows) != 0) output.nan_rows &= ~before.nan_rows;
  }
  if (output.nan_rows != 0)
    output.nan_offset =
        std::max(output.nan_offset, static_cast<std::uint64_t>(std::countr_zero(output.nan_rows)) * output.row_size);
  return output;
}

bool is_given_nan(const ActionValues& action) {
  return std::ranges::any_of(scalars_of(action),
                             [](const Scalar& scalar) { return scalar.is_real && std::isnan(scalar.real()); });
}

// Also those that have no known type, or of which the kernel may have been given more than the tensor that was read.
std::vector<const model::Use*> unsearched_inputs(const ActionValues& action) {
  std::vector<const model::Use*> inputs = inputs_left_out(action);
  std::erase_if(inputs, [](const model::Use* use) { return use->layout != nullptr && !use->layout->is_float(); });
  for (const OperandValues& operand : action.operands) {
    const model::Use* use = operand.role == Role::kRead && !operand.is_exact ? action.use_of(operand) : nullptr;
    if (use == nullptr || use->allocation->is_arena()) continue;
    const bool may_be_part = use->allocation->kind == model::MemoryKind::kBlock &&
                             use->allocation->end() - operand.end() > std::max(operand.layout->span(), kBlockRounding);
    if (!operand.layout->is_typed() || (operand.layout->is_float() && may_be_part)) inputs.push_back(use);
  }
  return inputs;
}

}  // namespace

NanFlow::Step NanFlow::follow(const model::Launched* launch, const ActionValues& action) {
  Step step;
  bool has_nan_input = false;
  for (const OperandValues& operand : action.operands) {
    // Eager work is not read beforehand, so what it finds in a buffer that it writes is known only from the taint.
    const bool is_updated = launch == nullptr && operand.role == Role::kWritten && operand.nan_rows != 0 &&
                            !ignores_old_contents(action, operand);
    if (!is_updated && !is_nan_input(action, operand)) continue;
    has_nan_input = true;
    const Taint* taint = taint_of(operand);
    const model::Use* use = action.use_of(operand);
    const bool is_of_other_buffer =
        taint != nullptr && is_updated && use != nullptr && use->allocation->number != taint->allocation;
    if (taint != nullptr && taint->origin && !is_of_other_buffer)
      step.inputs.push_back({&operand, taint->origin, taint->written_in});
  }

  std::shared_ptr<const Origin> origin = !step.inputs.empty() ? step.inputs.front().origin : nullptr;
  for (const OperandValues& operand : action.operands) {
    if (!operand.is_output() || operand.nan_rows == 0) continue;
    const OperandValues output = with_new_nans(action, operand);
    if (output.nan_rows == 0 && step.inputs.empty()) continue;
    if (!origin && !std::exchange(has_nan_input, true)) origin = explain(launch, action, output);
    const model::Use* use = action.use_of(operand);
    const std::uint64_t written_in = launch != nullptr ? launch->call.serial : 0;
    taints_.assign(operand.address, operand.end(), {use != nullptr ? use->allocation->number : 0, origin, written_in});
    if (origin) step.outputs.push_back({&operand, origin, written_in});
  }
  return step;
}

// For an action whose inputs showed no NaN.
std::shared_ptr<const NanFlow::Origin> NanFlow::explain(const model::Launched* launch, const ActionValues& action,
                                                        const OperandValues& output) const {
  const std::vector<const model::Use*> unsearched = unsearched_inputs(action);
  for (const model::Use* input : unsearched) {
    if (const Taint* taint = taint_in(*input->allocation)) return taint->origin;
  }
  if (launch == nullptr || action.action->kernel == nullptr || is_given_nan(action)) return nullptr;
  return std::make_shared<const Origin>(
      Origin{*launch, action, output, !unsearched.empty() ? unsearched.front()->allocation : nullptr});
}

const NanFlow::Taint* NanFlow::taint_of(const OperandValues& operand) const {
  const model::Address nan = operand.address + operand.layout->offset_of(operand.nan_offset);
  const Taint* found = nullptr;
  taints_.visit_overlapping(nan, nan + 1, [&found](const Taint& taint) { return found = &taint, false; });
  return found;
}

const NanFlow::Taint* NanFlow::taint_in(const model::Allocation& buffer) const {
  const Taint* found = nullptr;
  taints_.visit_overlapping(buffer.begin, buffer.end(), [&](const Taint& taint) {
    if (taint.allocation == buffer.number) found = &taint;
    return found == nullptr;
  });
  return found;
}

}  // namespace graphlint::analyzers
