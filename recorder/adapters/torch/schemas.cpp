#include "recorder/adapters/torch/schemas.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "recorder/core/addresses.h"
#include "recorder/core/flat_map.h"
#include "recorder/core/log.h"

namespace graphlint::recorder::torch {
namespace {

struct Operators {
  std::unordered_map<std::string, KnownOperator> by_schema;
};

// Each overload has a name of its own, so that name's address tells them apart.
struct ThreadsOperators {
  FlatMap<const KnownOperator*> by_name;
};

// From "Tensor(a!) out" or "int[2] stride=[1, 1]".
events::Declaration parse_argument(std::string_view text) {
  text = text.substr(0, text.find('='));
  const std::size_t space = text.rfind(' ');
  events::Declaration argument{std::string(text.substr(space + 1)), std::string(text.substr(0, space))};
  if (argument.type.find('!') != std::string::npos) argument.direction = events::Declaration::Direction::kReadWrite;
  return argument;
}

// From "aten::add.out(Tensor self, Tensor other, *, Scalar alpha=1, Tensor(a!) out) -> Tensor(a!)".
events::OperatorDefined parse_schema(std::string_view schema) {
  const std::string_view name = schema.substr(0, schema.find('('));
  const std::size_t dot = std::min(name.find('.'), name.size());
  events::OperatorDefined op{std::string(name.substr(0, dot)),
                             std::string(name.substr(std::min(dot + 1, name.size())))};
  int depth = 1;
  bool is_quoted = false;
  for (std::size_t begin = name.size() + 1, at = begin; at < schema.size() && depth > 0; ++at) {
    const char next = schema[at];
    if (is_quoted && next == '\\') ++at;
    if (next == '"') is_quoted = !is_quoted;
    if (is_quoted) continue;
    depth += next == '(' || next == '[' ? 1 : next == ')' || next == ']' ? -1 : 0;
    if (depth != (next == ',' ? 1 : 0)) continue;
    const std::string_view argument = schema.substr(begin, at - begin);
    if (argument.find(' ') != std::string_view::npos) op.arguments.push_back(parse_argument(argument));
    begin = at + 2;
  }
  return op;
}

[[gnu::cold, gnu::noinline]] const KnownOperator* define_operator(const Record& record) {
  const std::string schema = schema_of(record);
  if (schema.empty()) return nullptr;
  const std::lock_guard lock(recorder_mutex());
  auto& known = process_state<Operators>().by_schema;
  const auto id = static_cast<events::OperatorId>(known.size() + 1);
  const auto [entry, is_new] = known.try_emplace(schema, KnownOperator{id, parse_schema(schema)});
  if (is_new) locked::define(entry->second.definition);
  return &entry->second;
}

}  // namespace

const KnownOperator* operator_of(const Record& record) {
  const char* name = name_of(record);
  const std::string_view text = name;
  if (text.find("::") == std::string_view::npos || text.starts_with("autograd::")) return nullptr;
  const KnownOperator*& known = thread_state<ThreadsOperators>().by_name[address_of(name)];
  if (known == nullptr || known->definition.name != text) known = define_operator(record);
  return known;
}

}  // namespace graphlint::recorder::torch
