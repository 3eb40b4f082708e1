#include "model/kernel.h"

#include <algorithm>
#include <string_view>

#include "model/frameworks/framework.h"
#include "model/text_match.h"
#include "trace/events/signature.h"
#include "trace/names.h"

namespace graphlint::model {
namespace {

std::string_view without_suffixes(std::string_view type, Words suffixes) {
  for (const std::string_view suffix : suffixes) {
    if (type.ends_with(suffix)) type.remove_suffix(suffix.size());
  }
  return type;
}

bool is_number(std::string_view type) {
  const std::string_view last_word = type.substr(type.rfind(' ') + 1);
  return type.ends_with('*') || is_any(last_word, {"bool", "char", "short", "int", "long", "float", "double"});
}

void declare(Parameter& parameter, std::string_view type, std::string_view kernel) {
  using Kind = Parameter::Kind;
  type = without_suffixes(type, {" restrict", " __restrict", " const"});
  parameter.type = type;
  parameter.kind = Kind::kValue;
  if ((type.ends_with('*') || type.ends_with('&')) && parameter.size == sizeof(events::Address)) {
    const std::string_view target = without_suffixes(type.substr(0, type.size() - 1), {" volatile"});
    const bool may_be_empty = type.ends_with('&') && !is_number(without_suffixes(target, {" const"}));
    parameter.kind = may_be_empty ? Kind::kReference : Kind::kPointer;
    parameter.access = target.ends_with(" const") ? Access::kRead : Access::kMayWrite;
  }
  for (const Framework* framework : all_frameworks()) {
    if (framework->read_parameter != nullptr) framework->read_parameter(kernel, parameter);
  }
}

// A compiler knows what the code does with an argument, which says more than its type.
void declare(Parameter& parameter, const events::Declaration& declared) {
  using Direction = events::Declaration::Direction;
  using Kind = Parameter::Kind;
  parameter.name = declared.name;
  if (parameter.type.empty()) parameter.type = declared.type;
  if (declared.direction == Direction::kUnused) parameter.kind = Kind::kNoAddresses;
  if (declared.direction == Direction::kUnused || declared.direction == Direction::kUnknown) return;
  parameter.kind = parameter.size == sizeof(events::Address) ? Kind::kPointer : Kind::kTensorView;
  parameter.access = declared.direction == Direction::kRead ? Access::kRead : Access::kWrite;
  parameter.is_also_read = declared.direction == Direction::kReadWrite;
  parameter.is_indexed = declared.is_indexed;
  parameter.is_certainly_used = true;
}

}  // namespace

const Parameter* Kernel::parameter_at(std::uint32_t offset) const {
  const auto after = std::ranges::upper_bound(parameters, offset, {}, &Parameter::offset);
  if (after == parameters.begin()) return nullptr;
  const Parameter& parameter = *std::prev(after);
  return offset - parameter.offset < parameter.size ? &parameter : nullptr;
}

Kernel make_kernel(const events::KernelDefined& defined) {
  Kernel kernel{.mangled = defined.name, .full_name = trace::demangle(defined.name), .module = defined.module};
  const bool is_demangled = kernel.full_name != kernel.mangled;
  const std::string qualified =
      is_demangled || kernel.full_name.ends_with(')') ? trace::qualified_name(kernel.full_name) : kernel.full_name;
  kernel.short_name = trace::unqualified(qualified);

  const auto types = is_demangled ? events::parameter_types(kernel.full_name) : std::vector<std::string_view>{};
  for (const Framework* framework : all_frameworks()) {
    if (framework->operation_of != nullptr && kernel.operation.empty())
      kernel.operation = framework->operation_of(kernel.full_name);
  }
  for (const auto [offset, size] : defined.parameters) {
    Parameter& parameter = kernel.parameters.emplace_back(Parameter{.offset = offset, .size = size});
    const std::size_t index = kernel.parameters.size() - 1;
    if (types.size() == defined.parameters.size()) declare(parameter, types[index], qualified);
    if (index < defined.declarations.size()) declare(parameter, defined.declarations[index]);
  }
  std::ranges::stable_sort(kernel.parameters, {}, &Parameter::offset);
  return kernel;
}

}  // namespace graphlint::model
