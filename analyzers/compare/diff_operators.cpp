#include "analyzers/compare/diff_operators.h"

#include <fmt/format.h>

#include <bit>

namespace graphlint::analyzers {
namespace {

std::string text_of(const events::Number& number) {
  switch (number.kind) {
    case events::Number::Kind::kReal:
      return fmt::format("{}", std::bit_cast<double>(number.bits));
    case events::Number::Kind::kBoolean:
      return number.bits != 0 ? "true" : "false";
    default:
      return std::to_string(static_cast<std::int64_t>(number.bits));
  }
}

// One for each argument: "0.5", "[8, 16]", or empty if it is no number.
std::vector<std::string> numbers_of(const model::OperatorCall& call) {
  std::vector<std::vector<std::string>> lists(call.op->arguments.size());
  for (const events::Number& number : call.numbers) lists[number.argument].push_back(text_of(number));
  std::vector<std::string> texts;
  texts.reserve(lists.size());
  for (const std::vector<std::string>& list : lists)
    texts.push_back(list.empty() ? "" : list.size() == 1 ? list.front() : fmt::format("[{}]", fmt::join(list, ", ")));
  return texts;
}

std::string overloaded_name(const model::Operator& op) {
  return op.overload.empty() ? op.name : fmt::format("{}.{}", op.name, op.overload);
}

}  // namespace

std::vector<Change> operator_changes(const model::Action& before, const model::Action& after) {
  if (!before.operator_call || !after.operator_call) return {};
  const model::Operator &one = *before.operator_call->op, &other = *after.operator_call->op;
  if (one.name != other.name) return {{"operator", one.name, other.name}};
  if (one.overload != other.overload) return {{"operator", overloaded_name(one), overloaded_name(other)}};
  const std::vector<std::string> ones = numbers_of(*before.operator_call), others = numbers_of(*after.operator_call);
  const auto shown = [](const std::string& text) { return text.empty() ? "no number" : text; };
  std::vector<Change> changes;
  for (std::size_t at = 0; at < std::min(ones.size(), others.size()); ++at) {
    if (ones[at] != others[at]) changes.push_back({one.arguments[at].name, shown(ones[at]), shown(others[at])});
  }
  return changes;
}

std::string operator_key(const model::Action& action) {
  if (!action.operator_call) return {};
  return fmt::format("{}({})", overloaded_name(*action.operator_call->op),
                     fmt::join(numbers_of(*action.operator_call), ";"));
}

}  // namespace graphlint::analyzers
