#include "analyzers/operand_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "analyzers/describe.h"

namespace graphlint::analyzers {
namespace {

using Role = model::OperandValues::Role;

std::string name_in_action(const model::ActionValues& action, const model::OperandValues& operand) {
  if (operand.role == Role::kResult)
    return operand.argument == 0 ? "its result" : fmt::format("its result {}", operand.argument + 1);
  if (const events::Declaration* declared = declaration_of(action, operand)) return "`" + declared->name + "`";
  const model::Kernel* kernel = action.action->kernel;
  const model::Parameter* parameter = kernel != nullptr ? kernel->parameter_at(operand.argument) : nullptr;
  if (parameter == nullptr) return operand.role == Role::kRead ? "its source" : "its destination";
  return !parameter->name.empty() ? "`" + parameter->name + "`"
                                  : fmt::format("argument {}", parameter - kernel->parameters.data() + 1);
}

}  // namespace

std::string name_of(const model::Launched& launch) {
  return fmt::format("launch {} of {}", launch.number, name_of(*launch.graph->info));
}

std::string describe(const model::ActionValues& action, const model::OperandValues& operand) {
  const model::Use* use = action.use_of(operand);
  const std::string given = use != nullptr && !use->allocation->name.empty() ? use->allocation->name + ", " : "";
  return fmt::format("{} ({}{})", name_in_action(action, operand), given, operand.layout->text());
}

// A reader counts rows along the first dimension that has several, whatever the probe summed as one.
std::string name_rows(const model::OperandValues& operand, std::uint64_t rows, std::uint64_t first) {
  const std::vector<std::uint64_t>& sizes = operand.layout->sizes();
  const std::uint64_t count = operand.layout->count();
  if (count == 1) return "its one element";
  const auto leading = std::ranges::find_if(sizes, [](std::uint64_t size) { return size != 1; });
  const bool has_rows =
      std::next(leading) != sizes.end() || (sizes.size() == 1 && operand.row_size == 1 && operand.is_exact);
  const std::string_view noun = has_rows ? "row" : "element";
  const std::uint64_t size = count / *leading, last_bit = static_cast<std::uint64_t>(std::bit_width(rows)) - 1;
  const std::uint64_t last = (std::min(count, (last_bit + 1) * operand.row_size) - 1) / size;
  const bool has_gaps = !std::has_single_bit((rows >> std::countr_zero(rows)) + 1) && rows != UINT64_MAX;
  if (last <= first / size) return fmt::format("{} {}", noun, first / size);
  if (operand.row_size > size)
    return fmt::format("{} {}{}", noun, first / size, std::has_single_bit(rows) ? "" : " and later ones");
  return fmt::format("{}{}s {} to {}", has_gaps ? "some of " : "", noun, first / size, last);
}

bool are_all_rows(const model::OperandValues& operand, std::uint64_t rows) {
  return static_cast<std::uint64_t>(std::popcount(rows)) == operand.row_count();
}

bool are_last_rows(const model::OperandValues& operand, std::uint64_t rows) {
  return rows != 0 && (rows & 1U) == 0 && are_all_rows(operand, rows | (rows - 1));
}

const events::Declaration* declaration_of(const model::ActionValues& action, const model::OperandValues& operand) {
  if (!action.has_operator_tensors || operand.role == Role::kResult) return nullptr;
  const std::vector<events::Declaration>& arguments = action.action->operator_call->op->arguments;
  return operand.argument < arguments.size() ? &arguments[operand.argument] : nullptr;
}

}  // namespace graphlint::analyzers
