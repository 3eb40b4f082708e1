#include "analyzers/nan_flow.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "analyzers/operand_words.h"

namespace graphlint::analyzers {
namespace {

using model::ActionValues;
using model::OperandValues;
using Role = OperandValues::Role;

bool ignores_old_contents(const ActionValues& action, const OperandValues& written) {
  if (const events::Declaration* declared = declaration_of(action, written))
    return declared->direction == events::Declaration::Direction::kWrite;
  const model::Kernel* kernel = action.action->kernel;
  const model::Parameter* parameter = kernel != nullptr ? kernel->parameter_at(written.argument) : nullptr;
  return kernel == nullptr ||
         (parameter != nullptr && parameter->access == model::Access::kWrite && !parameter->is_also_read);
}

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

// What an action may have left alone is new only in rows that had none before.
OperandValues with_new_nans(const ActionValues& action, OperandValues output) {
  const events::Declaration* declared = declaration_of(action, output);
  if (output.is_exact && (declared == nullptr || !declared->is_indexed)) return output;
  for (const OperandValues& before : action.operands) {
    if (before.role == Role::kBefore && before.address == output.address && before.layout == output.layout)
      output.nan_rows &= ~before.nan_rows;
  }
  if (output.nan_rows != 0)
    output.nan_offset =
        std::max(output.nan_offset, static_cast<std::uint64_t>(std::countr_zero(output.nan_rows)) * output.row_size);
  return output;
}

bool is_given_nan(const model::Action& action) {
  if (action.operator_call && std::ranges::any_of(action.operator_call->numbers, [](const events::Number& number) {
        return number.kind == events::Number::Kind::kReal && std::isnan(std::bit_cast<double>(number.bits));
      }))
    return true;
  return std::ranges::any_of(action.kernel->parameters, [&action](const model::Parameter& parameter) {
    float value = 0;
    if ((parameter.type == "float" || parameter.type == "f32") &&
        std::size_t{parameter.offset} + sizeof value <= action.arguments.size())
      std::memcpy(&value, action.arguments.data() + parameter.offset, sizeof value);
    return std::isnan(value);
  });
}

// Those that were too large, or lie in memory that the probe does not read.
std::vector<const model::Use*> unsearched_inputs(const ActionValues& action) {
  std::vector<const model::Use*> inputs;
  for (const model::Use& use : action.action->uses) {
    const auto has_it = [&use](const OperandValues& operand) {
      return use.region.address >= operand.address && use.region.address < operand.end();
    };
    const bool can_be_read = use.access == model::Access::kRead || use.access == model::Access::kMayWrite;
    if (use.allocation && can_be_read && use.certainty >= model::Certainty::kDeclared &&
        (use.layout == nullptr || use.layout->is_float()) && std::ranges::none_of(action.operands, has_it))
      inputs.push_back(&use);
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
    if (output.nan_rows == 0) continue;
    if (!origin && !std::exchange(has_nan_input, true)) origin = explain(launch, action, output);
    const model::Use* use = action.use_of(operand);
    const std::uint64_t written_in = launch != nullptr ? launch->call.serial : 0;
    taint(operand.address, {operand.end(), use != nullptr ? use->allocation->number : 0, origin, written_in});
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
  if (launch == nullptr || action.action->kernel == nullptr || is_given_nan(*action.action)) return nullptr;
  return std::make_shared<const Origin>(
      Origin{*launch, action, output, !unsearched.empty() ? unsearched.front()->allocation : nullptr});
}

const NanFlow::Taint* NanFlow::taint_of(const OperandValues& operand) const {
  const model::Address nan = operand.address + operand.layout->offset_of(operand.nan_offset);
  const auto after = taints_.upper_bound(nan);
  return after != taints_.begin() && nan < std::prev(after)->second.end ? &std::prev(after)->second : nullptr;
}

const NanFlow::Taint* NanFlow::taint_in(const model::Allocation& buffer) const {
  const auto end = taints_.lower_bound(buffer.end());
  const auto found = std::find_if(taints_.lower_bound(buffer.begin), end,
                                  [&buffer](const auto& entry) { return entry.second.allocation == buffer.number; });
  return found != end ? &found->second : nullptr;
}

void NanFlow::taint(model::Address begin, const Taint& taint) {
  for (const model::Address cut : {begin, taint.end}) {
    const auto after = taints_.lower_bound(cut);
    if (after == taints_.begin() || std::prev(after)->second.end <= cut) continue;
    Taint& straddling = std::prev(after)->second;
    taints_.emplace(cut, straddling);
    straddling.end = cut;
  }
  taints_.erase(taints_.lower_bound(begin), taints_.lower_bound(taint.end));
  taints_.emplace(begin, taint);
}

}  // namespace graphlint::analyzers
