#include "analyzers/scalars.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "model/text_match.h"

namespace graphlint::analyzers {
namespace {

// An eager launch has only the words that are not zero.
std::uint64_t bytes_at(const model::Action& action, std::uint32_t offset, std::uint32_t size) {
  std::uint64_t bytes = 0;
  if (std::size_t{offset} + size <= action.arguments.size())
    std::memcpy(&bytes, action.arguments.data() + offset, size);
  const events::KernelLaunched::Word* nearest = nullptr;
  const std::uint32_t begin = action.kernel->parameter_at(offset)->offset;
  for (const events::KernelLaunched::Word& word : action.scalars) {
    if (word.offset >= begin && word.offset <= offset && offset - word.offset < sizeof bytes) nearest = &word;
  }
  if (nearest != nullptr) bytes = nearest->value >> 8 * (offset - nearest->offset);
  return size < sizeof bytes ? bytes & ((std::uint64_t{1} << 8 * size) - 1) : bytes;
}

bool may_be_address(const model::Action& action, std::uint32_t offset) {
  const std::uint64_t top = bytes_at(action, offset, sizeof(model::Address)) >> 40U;
  return (top != 0 && top < 0x100) ||
         std::ranges::count(action.uses, offset, [](const model::Use& use) { return use.offset; }) != 0;
}

// A struct's members have no known types. As an integer, a float of any usual size is in the millions.
Scalar scalar_at(const model::Action& action, std::uint32_t offset, std::uint32_t size, std::string_view type) {
  const std::uint64_t bytes = bytes_at(action, offset, size);
  const unsigned spare = 64 - 8 * size;
  const std::int64_t integer = static_cast<std::int64_t>(bytes << spare) >> spare;
  if (type.starts_with("const ")) type.remove_prefix(std::string_view("const ").size());
  if (size == sizeof(double) && model::is_any(type, {"double", "f64"})) return {offset, 0, true, bytes};
  const bool is_float = type.empty() ? std::abs(integer / 2) >= 1 << 27 : model::is_any(type, {"float", "f32"});
  if (size != sizeof(float) || !is_float) return {offset, 0, false, static_cast<std::uint64_t>(integer)};
  return {offset, 0, true,
          std::bit_cast<std::uint64_t>(double{std::bit_cast<float>(static_cast<std::uint32_t>(bytes))})};
}

}  // namespace

std::string Scalar::text() const {
  if (!is_real) return std::to_string(integer());
  return static_cast<float>(real()) == real() ? fmt::format("{}", static_cast<float>(real()))
                                              : fmt::format("{}", real());
}

std::vector<Scalar> scalars_of(const model::ActionValues& values) {
  return values.has_operator_tensors ? scalars_of_operator(*values.action->operator_call)
                                     : scalars_of_kernel(*values.action);
}

std::vector<Scalar> scalars_of_operator(const model::OperatorCall& call) {
  std::vector<Scalar> scalars;
  for (const events::Number& number : call.numbers) {
    const bool goes_on = !scalars.empty() && scalars.back().argument == number.argument;
    scalars.push_back({number.argument, static_cast<std::uint16_t>(goes_on ? scalars.back().position + 1 : 0),
                       number.kind == events::Number::Kind::kReal, number.bits});
  }
  return scalars;
}

std::vector<Scalar> scalars_of_kernel(const model::Action& action) {
  constexpr std::uint32_t kWord = sizeof(model::Address), kMember = sizeof(float);
  std::vector<Scalar> scalars;
  if (action.kernel == nullptr) return scalars;
  for (const model::Parameter& parameter : action.kernel->parameters) {
    const auto [offset, size] = std::pair(parameter.offset, parameter.size);
    const bool is_pointer =
        parameter.kind == model::Parameter::Kind::kPointer || parameter.kind == model::Parameter::Kind::kReference;
    if (is_pointer || size == 0 || size > events::KernelLaunched::kLargestStruct || offset > model::kLargestArguments ||
        action.kernel->parameter_at(offset + size - 1) != &parameter)
      continue;
    if (size <= kWord) {
      if (size != kWord || !may_be_address(action, offset))
        scalars.push_back(scalar_at(action, offset, size, parameter.type));
      continue;
    }
    for (std::uint32_t at = 0; at + kMember <= size; at += kMember) {
      const std::uint32_t word = at - at % kWord;
      if (word + kWord > size || !may_be_address(action, offset + word))
        scalars.push_back(scalar_at(action, offset + at, kMember, ""));
    }
  }
  return scalars;
}

std::string name_of(const Scalar& scalar, const model::Worker& worker, bool is_operators) {
  if (const model::Operator* op = operator_in(worker.scope);
      is_operators && op != nullptr && scalar.argument < op->arguments.size())
    return op->arguments[scalar.argument].name + (scalar.position != 0 ? fmt::format("[{}]", scalar.position) : "");
  const model::Parameter* parameter = worker.kernel != nullptr ? worker.kernel->parameter_at(scalar.argument) : nullptr;
  if (parameter == nullptr) return "an argument";
  const std::string name = !parameter->name.empty()
                               ? parameter->name
                               : fmt::format("argument {}", parameter - worker.kernel->parameters.data() + 1);
  return parameter->size > sizeof(model::Address)
             ? fmt::format("byte {} of {}", scalar.argument - parameter->offset, name)
             : name;
}

}  // namespace graphlint::analyzers
