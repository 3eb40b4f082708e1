#include "analyzers/operand_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "analyzers/describe.h"

namespace graphlint::analyzers {
namespace {

using Role = model::OperandValues::Role;

const events::Declaration* declaration_in(const model::Worker& worker, bool is_operators, Role role,
                                          std::uint32_t argument) {
  const model::Operator* op = is_operators && role != Role::kResult ? operator_in(worker.scope) : nullptr;
  return op != nullptr && argument < op->arguments.size() ? &op->arguments[argument] : nullptr;
}

const events::Declaration* declaration_of(const model::ActionValues& action, const model::OperandValues& operand) {
  return declaration_in(action.worker(), action.has_operator_tensors, operand.role, operand.argument);
}

bool copies_on_host(const model::Action& action, model::Access access) {
  return action.kind == model::NodeKind::kCopy && std::ranges::any_of(action.uses, [access](const model::Use& use) {
           return use.access == access &&
                  (use.allocation ? use.allocation->is_host() : use.region.space != model::Region::Space::kDevice);
         });
}

}  // namespace

std::string name_of_operand(const model::Worker& worker, bool is_operators, Role role, std::uint32_t argument) {
  if (role == Role::kResult) return argument == 0 ? "its result" : fmt::format("its result {}", argument + 1);
  if (const events::Declaration* declared = declaration_in(worker, is_operators, role, argument))
    return "`" + declared->name + "`";
  const model::Parameter* parameter = worker.kernel != nullptr ? worker.kernel->parameter_at(argument) : nullptr;
  if (parameter == nullptr) return role == Role::kRead ? "its source" : "its destination";
  return !parameter->name.empty() ? "`" + parameter->name + "`"
                                  : fmt::format("argument {}", parameter - worker.kernel->parameters.data() + 1);
}

std::string name_of(const model::Launched& launch) {
  return fmt::format("launch {} of {}", launch.number, name_of(*launch.graph->info));
}

std::string describe(const model::ActionValues& action, const model::OperandValues& operand) {
  const model::Use* use = action.use_of(operand);
  const std::string given = use != nullptr && !use->allocation->name.empty() ? use->allocation->name + ", " : "";
  return fmt::format("{} ({}{})",
                     name_of_operand(action.worker(), action.has_operator_tensors, operand.role, operand.argument),
                     given, operand.layout->text());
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

bool is_touched_whole(const model::ActionValues& action, const model::OperandValues& operand) {
  const events::Declaration* declared = declaration_of(action, operand);
  return operand.is_exact && (declared == nullptr || !declared->is_indexed);
}

// An operator's `out` can also be one of its inputs.
bool ignores_old_contents(const model::ActionValues& action, const model::OperandValues& written) {
  if (written.role == Role::kResult) return true;
  if (const events::Declaration* declared = declaration_of(action, written)) {
    return declared->direction == events::Declaration::Direction::kWrite &&
           std::ranges::count(action.action->operator_call->tensors, written.address, &model::Tensor::address) < 2;
  }
  const model::Kernel* kernel = action.action->kernel;
  const model::Parameter* parameter = kernel != nullptr ? kernel->parameter_at(written.argument) : nullptr;
  const auto is_read_too = [&written](const model::Use& use) {
    return use.access == model::Access::kRead && use.region.address == written.address;
  };
  return kernel == nullptr || (parameter != nullptr && parameter->access == model::Access::kWrite &&
                               std::ranges::none_of(action.action->uses, is_read_too));
}

std::vector<const model::Use*> inputs_left_out(const model::ActionValues& action) {
  std::vector<const model::Use*> inputs;
  for (const model::Use& use : action.action->uses) {
    const auto has_it = [&use](const model::OperandValues& operand) {
      return use.region.address >= operand.address && use.region.address < operand.end();
    };
    const bool can_be_read = use.access == model::Access::kRead || use.access == model::Access::kMayWrite;
    if (use.allocation && can_be_read && use.certainty >= model::Certainty::kDeclared &&
        std::ranges::none_of(action.operands, has_it))
      inputs.push_back(&use);
  }
  return inputs;
}

bool copies_to_host(const model::Action& action) { return copies_on_host(action, model::Access::kWrite); }
bool copies_from_host(const model::Action& action) { return copies_on_host(action, model::Access::kRead); }

}  // namespace graphlint::analyzers
